// Bad frees and copies.
#pragma once

#include "check/host/lifetimes.hpp"
#include "device/failure.hpp"
#include "device/observer.hpp"

namespace anywarp::check::host {

// Whether the failure is that of a free, a copy or a fill with bad arguments.
bool is_misuse(std::string_view call, const device::Failure& failure);
void report_misuse(std::string_view call, const device::Failure& failure, const Lifetimes& lifetimes,
                   const report::Sink& sink);

// For what a GPU's runtime lets pass: sides that overlap, and overruns of the host's own memory. Throws Failure if the
// copy would wreck the process.
void check_copy(const device::Footprint& to, const device::Footprint& from, const HostStack& site,
                const report::Sink& sink);

}  // namespace anywarp::check::host

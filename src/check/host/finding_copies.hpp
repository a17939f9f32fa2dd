// Lets a test runner learn what each of its tests has caused. Thread safe.
#pragma once

#include "report/finding.hpp"

namespace anywarp::check {

// From now on findings also go to a log of this name, which is made for the first. An empty name ends that.
void copy_findings_to(std::string file);

void copy_finding(const report::Finding& finding);

}  // namespace anywarp::check

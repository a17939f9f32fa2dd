#include "jit/artifact.hpp"

#include <nlohmann/json.hpp>

namespace anywarp::engine {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Activation, function, instruction, values)
}

namespace anywarp::jit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StopPlace, kind, point)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Artifact, key, object, decline_reason, remarks, seconds, local_bytes,
                                   gang_frame_bytes, gangs, fused_blocks, is_scheduled, interleaves_locals, points,
                                   stops)

// MessagePack's strings may hold any bytes.
std::string Artifact::encode() const {
  std::string bytes;
  nlohmann::json::to_msgpack(nlohmann::json(*this), bytes);
  return bytes;
}

Artifact Artifact::decode(std::string_view bytes) { return nlohmann::json::from_msgpack(bytes).get<Artifact>(); }

}  // namespace anywarp::jit

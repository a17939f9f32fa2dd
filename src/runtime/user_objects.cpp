// Resources of the program's that live as long as it or a graph refers to them.
#include <climits>
#include <thread>

#include "runtime/graph.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

struct UserObject {
  UserObject(void* resource, cudaHostFn_t destructor) : data(resource), destroy(destructor) {}
  UserObject(const UserObject&) = delete;
  UserObject& operator=(const UserObject&) = delete;
  // A graph may end inside a call, and the destructor must be free to wait for other threads' calls.
  ~UserObject() { std::thread(destroy, data).detach(); }

  void* data;
  cudaHostFn_t destroy;
  uint64_t id = device::new_id();
  uint64_t programs_references = 0;
  std::shared_ptr<UserObject> held_for_program;
};

Handles<std::weak_ptr<UserObject>, cudaUserObject_t>& user_objects() {
  static auto& all = *new Handles<std::weak_ptr<UserObject>, cudaUserObject_t>("user object", cudaErrorInvalidValue);
  return all;
}

std::shared_ptr<UserObject> user_object_of(cudaUserObject_t handle, unsigned count) {
  if (count == 0 || count > INT_MAX) fail(cudaErrorInvalidValue, "the count must be from 1 to INT_MAX");
  auto object = user_objects()[handle]->lock();
  if (!object) fail(cudaErrorInvalidValue, "the user object was destroyed");
  return object;
}

void drop_references(UserObject& object, unsigned count) {
  if (count > object.programs_references)
    fail(cudaErrorInvalidValue, "the program holds only {} references", object.programs_references);
  object.programs_references -= count;
  if (object.programs_references == 0) object.held_for_program.reset();
}

}  // namespace

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object_out, void* ptr, cudaHostFn_t destroy,
                                 unsigned initialRefcount, unsigned flags) {
  return api_call([&](Context&) {
    cudaUserObject_t& result = required(object_out, "object_out");
    if (!destroy || flags != cudaUserObjectNoDestructorSync || initialRefcount == 0 || initialRefcount > INT_MAX)
      fail(cudaErrorInvalidValue,
           "it needs a destructor, cudaUserObjectNoDestructorSync and a count from 1 to INT_MAX");
    user_objects().withdraw_if([](const auto& each) { return each.expired(); });
    const auto object = std::make_shared<UserObject>(ptr, destroy);
    object->programs_references = initialRefcount;
    object->held_for_program = object;
    result = user_objects().publish(std::make_shared<std::weak_ptr<UserObject>>(object), object->id);
  });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return api_call([&](Context&) {
    const auto found = user_object_of(object, count);
    found->programs_references += count;
    found->held_for_program = found;
  });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return api_call([&](Context&) { drop_references(*user_object_of(object, count), count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags) {
  return api_call([&](Context&) {
    check_flags(flags, cudaGraphUserObjectMove);
    const auto found = user_object_of(object, count);
    auto& references = graphs()[graph]->user_objects;
    if (flags & cudaGraphUserObjectMove) drop_references(*found, count);
    references[found] += count;
  });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return api_call([&](Context&) {
    auto& references = graphs()[graph]->user_objects;
    const auto held = references.find(user_object_of(object, count));
    if (held == references.end() || held->second < count)
      fail(cudaErrorInvalidValue, "the graph does not hold so many references");
    held->second -= count;
    if (held->second == 0) references.erase(held);
  });
}

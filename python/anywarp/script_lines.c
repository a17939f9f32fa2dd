// Tells the runtime which lines of Python made a call. It is C because a call can come while an exception is on its
// way, as when a tensor is freed, and must not lose that. It needs only the stable ABI, and so no headers of Python's.
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void* PyGILState_GetThisThreadState(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
void PyErr_Fetch(void** type, void** value, void** traceback);
void PyErr_Restore(void* type, void* value, void* traceback);
void* PyThreadState_GetFrame(void* thread);
void* PyFrame_GetBack(void* frame);
void* PyFrame_GetCode(void* frame);
int PyFrame_GetLineNumber(void* frame);
void* PyObject_GetAttrString(void* object, const char* name);
void* PyUnicode_EncodeFSDefault(void* text);
char* PyBytes_AsString(void* bytes);
void Py_DecRef(void* object);

enum { most_lines = 3 };

static struct Start {
  char* text;
  size_t length;
}* skipped;
static size_t skipped_count;

void anywarp_skip_files(const char* start) {
  skipped = realloc(skipped, (skipped_count + 1) * sizeof *skipped);
  skipped[skipped_count++] = (struct Start){strdup(start), strlen(start)};
}

static bool is_skipped(const char* file) {
  for (size_t at = 0; at < skipped_count; ++at) {
    if (strncmp(file, skipped[at].text, skipped[at].length) == 0) return true;
  }
  return false;
}

static bool visit_frame(void* frame, void (*visit)(const char* file, unsigned line)) {
  void* code = PyFrame_GetCode(frame);
  void* name = PyObject_GetAttrString(code, "co_filename");
  void* bytes = name ? PyUnicode_EncodeFSDefault(name) : NULL;
  const bool counts = bytes && !is_skipped(PyBytes_AsString(bytes));
  if (counts) visit(PyBytes_AsString(bytes), PyFrame_GetLineNumber(frame));
  Py_DecRef(bytes);
  Py_DecRef(name);
  Py_DecRef(code);
  return counts;
}

void anywarp_walk_script(void (*visit)(const char* file, unsigned line)) {
  void* thread = PyGILState_GetThisThreadState();
  if (!thread) return;
  const int state = PyGILState_Ensure();
  void *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  void* frame = PyThreadState_GetFrame(thread);
  for (int lines = 0; frame && lines < most_lines;) {
    lines += visit_frame(frame, visit);
    void* caller = PyFrame_GetBack(frame);
    Py_DecRef(frame);
    frame = caller;
  }
  Py_DecRef(frame);
  PyErr_Restore(type, value, traceback);
  PyGILState_Release(state);
}

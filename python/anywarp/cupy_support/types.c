// The two classes of cupy_backends.cuda.api.runtime whose layout CuPy's other modules know. Python.h is included.
typedef struct {
  PyObject ob_base;
  int device;
  intptr_t on_device, on_host;
  int type;
} PointerAttributes;

typedef struct {
  PyObject ob_base;
  int fields[4];
} MemPoolProps;

PyObject* make_types(void) {
  static PyMemberDef members[] = {{"device", T_INT, offsetof(PointerAttributes, device)},
                                  {"devicePointer", T_PYSSIZET, offsetof(PointerAttributes, on_device)},
                                  {"hostPointer", T_PYSSIZET, offsetof(PointerAttributes, on_host)},
                                  {"type", T_INT, offsetof(PointerAttributes, type)},
                                  {0}};
  static PyType_Slot slots[] = {{Py_tp_members, members}, {0}};
  static PyType_Spec pointer = {"runtime.PointerAttributes", sizeof(PointerAttributes), 0, Py_TPFLAGS_DEFAULT, slots};
  static PyType_Spec pool = {"runtime.MemPoolProps", sizeof(MemPoolProps), 0, Py_TPFLAGS_DEFAULT, slots + 1};
  return Py_BuildValue("NN", PyType_FromSpec(&pointer), PyType_FromSpec(&pool));
}

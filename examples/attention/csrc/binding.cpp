// The Python module tiny_attention._C. Loading it also registers the operator.
//
// No other file includes Python.h, so no other file has to be compiled again for another Python.

#include <Python.h>

#include <string>

#include "head_sizes.h"

namespace {

template <int... Sizes>
PyObject* to_tuple(std::integer_sequence<int, Sizes...>) {
  const std::string format = "(" + std::string(sizeof...(Sizes), 'i') + ")";
  return Py_BuildValue(format.c_str(), Sizes...);
}

PyObject* gpu_head_sizes(PyObject* /*module*/, PyObject* /*arguments*/) {
  return to_tuple(attention::HeadSizes{});
}

PyMethodDef methods[] = {
    {"gpu_head_sizes", gpu_head_sizes, METH_NOARGS, "The head sizes that have a GPU kernel."},
    {},
};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tiny_attention._C", nullptr, 0, methods};

}  // namespace

PyMODINIT_FUNC PyInit__C() { return PyModule_Create(&definition); }

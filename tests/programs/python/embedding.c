/* Runs a script that calls back into C, which calls the script again. */
#include <Python.h>

#include "../common/spin.h"

static __attribute__((noipa)) PyObject *host_work(PyObject *self, PyObject *callback)
{
    (void)self;
    spin(0.25);
    return PyObject_CallNoArgs(callback);
}

static __attribute__((noipa)) int run_script(void)
{
    static PyMethodDef method = { "host_work", host_work, METH_O, NULL };
    PyDict_SetItemString(PyEval_GetBuiltins(), "host_work", PyCFunction_New(&method, NULL));
    return PyRun_SimpleString("from ways import spin\n"
                              "def outer(): host_work(spin)\n"
                              "outer()\n");
}

int main(void)
{
    Py_Initialize();
    return run_script() || Py_FinalizeEx();
}

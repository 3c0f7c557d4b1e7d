/* Fails unless one of our layouts is that of the CPython whose headers it is built with. */
#define Py_BUILD_CORE 1
#include <Python.h>

#include "python/layouts.h"

#include <frameobject.h>
#include <stddef.h>

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define COUNTS_BYTES offsetof(PyObject, ob_type)
#define IN_CODE(member) offsetof(PyCodeObject, member)
#define IN_FRAME(member) offsetof(_PyInterpreterFrame, member)

_Static_assert(offsetof(PyVarObject, ob_size) == COUNTS_BYTES + OBJECT_SIZE &&
                   offsetof(PyBytesObject, ob_sval) == COUNTS_BYTES + BYTES_DATA &&
                   offsetof(PyASCIIObject, length) == COUNTS_BYTES + TEXT_LENGTH &&
                   offsetof(PyASCIIObject, hash) == COUNTS_BYTES + TEXT_HASH &&
                   offsetof(PyASCIIObject, state) == COUNTS_BYTES + TEXT_STATE &&
                   offsetof(PyTypeObject, tp_basicsize) == COUNTS_BYTES + TYPE_BASIC_SIZE,
               "objects");

static struct python_layout own = {
    PY_MINOR_VERSION,
    COUNTS_BYTES,
    .thread.id = offsetof(PyThreadState, thread_id),
    .code.first_line = IN_CODE(co_firstlineno),
    .code.file = IN_CODE(co_filename),
    .code.name = IN_CODE(co_name),
    .text = { sizeof(PyASCIIObject), sizeof(PyCompactUnicodeObject), 0 },
#if PY_MINOR_VERSION == 9
    .code.line_table = IN_CODE(co_lnotab),
#else
    .code.line_table = IN_CODE(co_linetable),
#endif
#if PY_MINOR_VERSION <= 10
    .thread.innermost = offsetof(PyThreadState, frame),
    .frame.previous = offsetof(PyFrameObject, f_back),
    .frame.code = offsetof(PyFrameObject, f_code),
    .frame.instruction = offsetof(PyFrameObject, f_lasti),
    .code.size = sizeof(PyCodeObject),
#else
    .frame.previous = IN_FRAME(previous),
    .frame.owner = IN_FRAME(owner),
    .code.size = IN_CODE(co_code_adaptive),
    .code.qualified_name = IN_CODE(co_qualname),
    .code.first_traceable = IN_CODE(_co_firsttraceable),
#endif
#if PY_MINOR_VERSION == 11
    .frame.is_entry = IN_FRAME(is_entry),
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    .thread.innermost = offsetof(PyThreadState, cframe),
    .cframe = { offsetof(_PyCFrame, current_frame), offsetof(_PyCFrame, previous) },
    .frame.code = IN_FRAME(f_code),
    .frame.instruction = IN_FRAME(prev_instr),
#elif PY_MINOR_VERSION >= 13
    .thread.innermost = offsetof(PyThreadState, current_frame),
    .frame.code = IN_FRAME(f_executable),
    .frame.instruction = IN_FRAME(instr_ptr),
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
    .frame.copy = IN_FRAME(tlbc_index),
    .code.copies = IN_CODE(co_tlbc),
#endif
};

#if PY_MINOR_VERSION >= 11
_Static_assert((int)FRAME_OWNED_BY_GENERATOR == OWNER_IS_GENERATOR &&
                   FRAME_OWNED_BY_FRAME_OBJECT + 1 == OWNER_IS_C,
               "owners");
#endif

int main(void)
{
    PyASCIIObject text = { .state = { .kind = 1, .compact = 1, .ascii = 1 } };
    uint32_t state;
    memcpy(&state, &text.state, sizeof state);
    own.text.kind_bit = (uint8_t)__builtin_ctz(state);
    for (const struct python_layout *layout = python_layouts; layout->minor; layout++)
        if (!memcmp(layout, &own, sizeof own))
            return state >> own.text.kind_bit != 0x19;
    return 1;
}

/* Decodes a code object's table of lines, in the format of the interpreter's version. */
#ifndef TACHO_PYTHON_LINE_TABLE_H
#define TACHO_PYTHON_LINE_TABLE_H

#include "base/span.h"
#include "python/reader.h"

/* How many lines past its function's first the bytecode at this offset is. An instruction with no
 * line takes that of the one before it. */
int32_t line_table_find(struct python_reader *reader, unsigned minor, struct span table,
                        int64_t offset);

#endif

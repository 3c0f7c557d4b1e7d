#include "base/syscall.h"

struct own_traffic own_traffic;

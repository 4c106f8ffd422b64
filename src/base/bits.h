#include <hopstep/bits.h>

#include "base/former_names.h"

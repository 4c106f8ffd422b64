#include <hopstep/output.h>

#include "base/former_names.h"

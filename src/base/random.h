#include <hopstep/base.h>

#include "base/former_names.h"

#include <hopstep/vector.h>

#include "base/scope.h"

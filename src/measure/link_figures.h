/* The delay, bandwidth and overhead with which the model's link behaves like measured ones. Nothing
 * here is collective. */
#ifndef MEASURE_LINK_FIGURES_H
#define MEASURE_LINK_FIGURES_H

#include "measure/fit.h"

/* From rank to rank. What the timings do not tell is 0. */
typedef struct link_figures {
    double delay, overhead; /* in seconds */
    double bytes_per_second;
    double two_way_slowdown; /* of a stream, while another runs against it */
    residuals errors;        /* of the times that these give for single messages */
} link_figures;

hop_status fit_link_figures(hop_scope *scope, row_list rows, link_kind links, link_figures *out);

#endif

#include "io/totals.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "base/number.h"
#include "base/text.h"

/* Two values often add up to a third by chance, and no spreadsheet has more rows than this. */
enum { LEAST_SUMMED = 3, MOST_SUMMED = 1 << 20 };

static bool labels_total(const char *text)
{
    static const char *const words[] = {"total", "totals",  "subtotal", "grand total", "sum",
                                        "summe", "average", "mean",     "gesamt"};
    return isalpha((unsigned char)*text) &&
           text_is_one_of(text, strcspn(text, ":"), words, COUNT_OF(words));
}

/* Whole numbers are the common case, and much faster to read. */
static double value_of(const char *text)
{
    int64_t whole = 0;
    double real = 0;
    if (parse_signed(text, &whole) == NUMBER_OK)
        return (double)whole;
    return parse_real(text, &real) == NUMBER_OK ? real : NAN;
}

void totals_note_row(totals_watch *watch, const table *in, size_t field)
{
    if (watch->labelled && !watch->warned)
        hop_warn(in->source->scope,
                 "%s:%" PRIu64 ": took this row for data, though it may hold totals",
                 in->source->path, watch->line);
    watch->warned |= watch->labelled;
    watch->labelled = false;
    for (size_t i = 0; in->count > 1 && i < in->count; i++)
        watch->labelled |= labels_total(in->fields[i]);
    watch->line = in->line;
    if (++watch->rows > MOST_SUMMED)
        return;
    watch->sum += watch->value;
    watch->largest = fmax(watch->largest, fabs(watch->value));
    watch->value = value_of(in->fields[field]);
}

/* It means nothing where one value makes up the whole sum, as in 0, 0, 7, 7. */
static bool ends_with_sum(const totals_watch *watch)
{
    const double size = fabs(watch->sum), rounding = 1e-12 * size;
    return watch->rows > LEAST_SUMMED && watch->rows <= MOST_SUMMED &&
           fabs(watch->value - watch->sum) <= rounding && watch->largest < size - rounding;
}

void totals_check_end(const totals_watch *watch, table *in)
{
    if (watch->labelled) {
        in->line = watch->line;
        table_fail(in, "a row of totals is no data; delete it, or start it with #");
    } else if (ends_with_sum(watch)) {
        hop_warn(in->source->scope,
                 "%s:%" PRIu64 ": took the last value for data, though it is the sum of the "
                 "others; if it is a total, start its row with #",
                 in->source->path, watch->line);
    }
}

/* The unit of a record's field, which its path tells. */
#ifndef OUTPUT_UNITS_H
#define OUTPUT_UNITS_H

typedef enum field_unit {
    UNIT_NONE,
    UNIT_STEPS,
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_BYTES_PER_SECOND
} field_unit;

field_unit unit_of(const char *field);

/* For a heading: "s" or "steps". NULL if there is no unit, or the field's name says it. */
const char *unit_name_for(const char *field);

#endif

#include "render/figures.h"

#include "render/json_values.h"
#include "util/strings.h"

#include <math.h>

bool figure_applies(const struct figure *figure, const struct subject *subject)
{
    return (!figure->needs_thread || subject->thread) &&
           (!figure->needs_function || subject->function) &&
           (!figure->needs_python || (subject->function && subject->function->is_python)) &&
           (!figure->needs_loop || subject->loop) && (!figure->needs_limits || subject->limits);
}

static const struct tally *tally_of(const struct subject *subject)
{
    return subject->row ? &subject->row->tally : &subject->code->tally;
}

double figure_number(const struct figure *figure, const struct subject *subject)
{
    if (!figure_applies(figure, subject))
        return NAN;
    double number = figure->of         ? figure->of(subject)
                    : figure->of_row   ? figure->of_row(subject->row)
                    : figure->of_code  ? figure->of_code(subject->code)
                    : figure->of_tally ? figure->of_tally(tally_of(subject))
                                       : NAN;
    return figure->unit == UNIT_ID && number < 0 ? NAN : number;
}

char *figure_text(const struct figure *figure, const struct subject *subject)
{
    if (figure->unit != UNIT_TEXT || !figure_applies(figure, subject))
        return NULL;
    return figure->text_of ? figure->text_of(subject)
                           : string_copy(figure->text_of_tally(tally_of(subject)));
}

static json_t *json_of_figure(const struct figure *figure, const struct subject *subject)
{
    double number = figure_number(figure, subject);
    switch (figure->unit) {
    case UNIT_OBJECT:
        return figure->object_of(subject);
    case UNIT_TEXT:
        return json_text(figure_text(figure, subject));
    case UNIT_FLAG:
        return json_boolean(number > 0);
    case UNIT_COUNT:
    case UNIT_BILLIONS:
    case UNIT_ID:
        return json_count(number);
    case UNIT_BITS:
        return number > 0 ? json_count(number) : json_null();
    default:
        return json_figure(number);
    }
}

json_t *json_with_figures(json_t *object, struct subject subject, unsigned places)
{
    figures_each (figure, subject.row ? row_figures : code_figures, places)
        if (figure_applies(figure, &subject))
            json_object_set_new_nocheck(object, figure->key, json_of_figure(figure, &subject));
    return object;
}

json_t *json_with_row(json_t *object, const struct row *row)
{
    return json_with_figures(object, (struct subject){ .row = row }, IN_JSON);
}

#include "symbols/saved_places.h"

enum { NO_TEXT = -1 };

struct text_list {
    json_t *texts;
    struct pair_map numbers;
};

static int index_of(struct text_list *list, const char *text)
{
    uint32_t number;
    if (!text)
        return NO_TEXT;
    if (pair_map_number(&list->numbers, (uintptr_t)text, 0, &number))
        json_array_append_new(list->texts, json_string(text));
    return (int)number - 1;
}

static json_t *json_of_place(struct text_list *list, const struct source_place *place)
{
    json_t *items = json_pack("[Ii]", (json_int_t)place->address, index_of(list, place->import));
    list_each (frame, place->frames) {
        int file = index_of(list, frame->at.file), name = index_of(list, frame->name);
        int display_name = index_of(list, frame->display_name);
        json_array_append_new(items,
                              json_pack("[iiiiii]", file, frame->at.line, name, display_name,
                                        index_of(list, frame->defined.file), frame->defined.line));
    }
    return items;
}

json_t *saved_places_add(json_t *object, const struct known_functions *module)
{
    if (!module->places.count)
        return object;
    struct text_list list = { .texts = json_array() };
    json_t *places = json_array();
    list_each (place, module->places)
        json_array_append_new(places, json_of_place(&list, *place));
    pair_map_free(&list.numbers);
    json_object_set_new(object, "texts", list.texts);
    json_object_set_new(object, "places", places);
    return object;
}

static int number_at(const json_t *items, size_t index)
{
    return (int)json_integer_value(json_array_get(items, index));
}

static const char *text_at(struct known_functions *module, const json_t *texts, const json_t *items,
                           size_t index)
{
    const json_t *text = json_array_get(texts, (size_t)number_at(items, index));
    return text_pool_add(&module->texts, json_string_value(text));
}

static void read_place(struct known_functions *module, const json_t *texts, const json_t *items)
{
    enum { ADDRESS, IMPORT, FIRST_FRAME };
    enum { FILE_AT, LINE_AT, NAME, DISPLAY_NAME, FILE_DEFINED, LINE_DEFINED };
    struct source_place place = { (uint64_t)json_integer_value(json_array_get(items, ADDRESS)),
                                  .import = text_at(module, texts, items, IMPORT) };
    if (known_functions_place(module, place.address))
        return;
    for (size_t i = FIRST_FRAME; i < json_array_size(items); i++) {
        const json_t *fields = json_array_get(items, i);
        struct source_frame frame = {
            { text_at(module, texts, fields, FILE_AT), number_at(fields, LINE_AT) },
            text_at(module, texts, fields, NAME),
            text_at(module, texts, fields, DISPLAY_NAME),
            { text_at(module, texts, fields, FILE_DEFINED), number_at(fields, LINE_DEFINED) },
        };
        if (i == FIRST_FRAME || (frame.name && frame.display_name))
            *list_add(&place.frames) = frame;
    }
    known_functions_set_place(module, place);
}

void saved_places_read(struct known_functions *module, const json_t *object)
{
    const json_t *places = json_object_get(object, "places");
    for (size_t i = 0; i < json_array_size(places); i++)
        read_place(module, json_object_get(object, "texts"), json_array_get(places, i));
}

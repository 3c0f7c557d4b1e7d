/* Both names are read token by token. Where they differ, one of a few rules must explain it. */
#include "shared/written_name.h"

#include "shared/source_name.h"

#include <string.h>

/* A word, a sign, "::", an operator that looks like a bracket, or the anonymous namespace. */
struct token {
    const char *start, *end;
};

struct comparison {
    struct token written, real;
    int depth;
    int extra_consts; /* in the present argument, on the written side */
    bool is_indirect; /* that argument has a pointer or a reference */
    bool after_star, after_length;
};

static bool is(struct token token, const char *text)
{
    size_t length = (size_t)(token.end - token.start);
    return token.start[0] == text[0] && !strncmp(token.start, text, length) && !text[length];
}

static bool is_one_of(struct token token, const char *signs)
{
    return token.end == token.start + 1 && strchr(signs, *token.start);
}

static bool is_word(struct token token)
{
    return is_identifier_character(*token.start);
}

static struct token token_at(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\n')
        at++;
    const char *end = source_name_skip_operator(at, at);
    if (end > at || !*at)
        return (struct token){ at, end };
    if (!strncmp(at, ANONYMOUS_NAMESPACE, strlen(ANONYMOUS_NAMESPACE)))
        return (struct token){ at, at + strlen(ANONYMOUS_NAMESPACE) };
    while (is_identifier_character(*end))
        end++;
    return (struct token){ at, end > at ? end : at + (at[0] == ':' && at[1] == ':' ? 2 : 1) };
}

static struct token after(struct token token)
{
    return token_at(token.end);
}

static struct token after_brackets(struct token opening)
{
    return token_at(source_name_skip_brackets(opening.start));
}

static bool are_equal(struct token a, struct token b)
{
    for (;; a.start++, b.start++) {
        while (a.start < a.end && *a.start == ' ')
            a.start++;
        while (b.start < b.end && *b.start == ' ')
            b.start++;
        if (a.start == a.end || b.start == b.end || *a.start != *b.start)
            break;
    }
    /* A number may lack the letters that give its type, as in 3ul. */
    bool is_number = a.end[-1] >= '0' && a.end[-1] <= '9';
    return a.start == a.end &&
           (b.start == b.end || (is_number && b.start + strspn(b.start, "ul") == b.end));
}

static bool is_type_word(struct token token)
{
    static const char words[][9] = {
        "char", "short", "int", "long", "float", "double", "_Complex"
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (is(token, words[i]))
            return true;
    return false;
}

/* A const counts wherever it is in its argument, unless it is the pointer that is constant. */
static bool skip_decoration(struct comparison *at)
{
    if (is(at->real, "const") || is(at->real, "restrict")) {
        at->extra_consts -= is(at->real, "const") && !at->after_star;
        at->real = after(at->real);
    } else if (is(at->written, "const") || is(at->written, "struct") || is(at->written, "class") ||
               is(at->written, "__restrict") || is(at->written, "__restrict__")) {
        at->extra_consts += is(at->written, "const") && !at->after_star;
        at->written = after(at->written);
    } else {
        return false;
    }
    return true;
}

static bool skip_typedef(struct comparison *at)
{
    static const char typedefs[][2][15] = {
        { "size_t", "unsigned long" },   { "ptrdiff_t", "long" }, { "ssize_t", "long" },
        { "uint64_t", "unsigned long" }, { "int64_t", "long" },   { "uint8_t", "unsigned char" },
        { "uint32_t", "unsigned int" },  { "int32_t", "int" },
    };
    struct token name = is(at->written, "std") ? after(after(at->written)) : at->written;
    for (size_t i = 0; i < sizeof typedefs / sizeof *typedefs; i++)
        if (is(name, typedefs[i][0]) &&
            !strncmp(at->real.start, typedefs[i][1], strlen(typedefs[i][1]))) {
            at->written = after(name);
            at->real = token_at(at->real.start + strlen(typedefs[i][1]));
            return true;
        }
    return false;
}

/* For differences within a list of parameters or template arguments. */
static bool skip_spelling(struct comparison *at)
{
    struct token next = after(at->real);
    next = is(next, "<") ? after_brackets(next) : next;
    bool is_parameter_name =
        is_word(at->written) && !is_type_word(at->written) && is_one_of(after(at->written), ",)");
    if (skip_typedef(at))
        return true;
    if (is(next, "::") && !is_one_of(at->real, ",)>"))
        at->real = after(next);
    else if (at->after_length && is(at->real, "int"))
        at->real = after(at->real);
    else if ((at->after_length && is(at->written, "int")) ||
             (is_parameter_name && is_one_of(at->real, ",)") &&
              (at->real.start[-1] != '(' || is(at->written, "void"))))
        at->written = after(at->written);
    else
        return false;
    return true;
}

/* For what the real name has and the written one leaves out. */
static bool skip_omitted(struct comparison *at)
{
    if (is(at->real, "<") || (!at->depth && is(at->real, "(")))
        at->real = after_brackets(at->real);
    else if (is(at->real, ANONYMOUS_NAMESPACE))
        at->real = after(after(at->real));
    else if (!at->depth && (is(at->real, "const") || is(at->real, "volatile") ||
                            (is(at->real, "&") && strchr(" &", at->real.start[-1]))))
        at->real = after(at->real);
    else
        return false;
    return true;
}

/* Moves both past a token that they share. False if that ends arguments that differ in const. */
static bool take_token(struct comparison *at)
{
    struct token token = at->real;
    if (at->depth == 1 && is_one_of(token, ",)>")) {
        if (at->extra_consts && at->is_indirect)
            return false;
        at->extra_consts = 0;
        at->is_indirect = false;
    }
    at->depth += is_one_of(token, "(<") - is_one_of(token, ")>");
    at->is_indirect |= at->depth > 0 && is_one_of(token, "*&");
    at->after_star = is(token, "*");
    at->after_length = is(token, "unsigned") || is(token, "long") || is(token, "short");
    at->written = after(at->written);
    at->real = after(at->real);
    return true;
}

static bool means_from(const char *written, const char *name)
{
    struct comparison at = { .written = token_at(written), .real = token_at(name) };
    if (!*at.written.start || !*at.real.start ||
        (!are_equal(at.written, at.real) && !is(at.real, ANONYMOUS_NAMESPACE)))
        return false;
    while (*at.real.start) {
        if (at.depth > 0 && skip_decoration(&at))
            continue;
        if (*at.written.start && are_equal(at.written, at.real)) {
            if (!take_token(&at))
                return false;
        } else if (!(at.depth > 0 && skip_spelling(&at)) && !skip_omitted(&at)) {
            return false;
        }
    }
    /* The symbols of C and Fortran do not have their parameters, so any will do. */
    if (is(at.written, "(") && !strchr(name, '('))
        at.written = after_brackets(at.written);
    return !*at.written.start;
}

const char *written_name_inner_scope(const char *name)
{
    for (struct token token = token_at(name); *token.start;) {
        if (is(token, "::"))
            return token.end;
        /* The type that an operator converts to has scopes of its own. */
        if (is(token, "operator") && is_word(after(token)))
            return NULL;
        token = is_one_of(token, "(<{") ? after_brackets(token) : after(token);
    }
    return NULL;
}

bool written_name_means(const char *written, const char *name)
{
    if (written[0] == ':' && written[1] == ':')
        return means_from(written + 2, name);
    for (; name; name = written_name_inner_scope(name))
        if (means_from(written, name))
            return true;
    return false;
}

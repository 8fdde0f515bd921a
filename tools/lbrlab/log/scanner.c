/*
 * A log is printable ASCII, and checksums vouch for what is left, so every other byte is simply dropped. That also
 * reads UTF-16 in either byte order, with or without a mark, even where it starts mid-file or has lost a byte.
 */
#include "tools/lbrlab/log/scanner.h"

#include <ctype.h>
#include <string.h>

enum { ESCAPE = 0x1B };

static enum verdict verdict_at(const char *text)
{
    enum verdict verdict = VERDICT_PASS;

    if (!text_starts_with(text, LOG_VERDICT_PREFIX))
        return VERDICT_COUNT;
    while (verdict < VERDICT_COUNT && !text_starts_with(text + strlen(LOG_VERDICT_PREFIX), verdict_name(verdict)))
        verdict++;
    return verdict;
}

/*
 * A link that sends a packet twice leaves a stretch of text twice in a row. If that is inside one line, neither half
 * has the whole line; so each such repeat is taken out in turn, and the checksum tells which it was. Returns as
 * log_line_parse does.
 */
static size_t parse_without_repeat(struct log_line *line, const char *text)
{
    const size_t length = strnlen(text, 2 * (size_t)LOG_COLUMNS);
    char shortened[2 * LOG_COLUMNS + 1];

    for (size_t size = 1; size < LOG_COLUMNS; size++) {
        for (size_t end = 0, matched = 0; end + size < length; end++) {
            matched = text[end] == text[end + size] ? matched + 1 : 0;
            if (matched != size)
                continue;
            memcpy(shortened, text, end);
            memcpy(shortened + end, text + end + size, length - end - size);
            shortened[length - size] = '\0';

            const size_t parsed = log_line_parse(line, shortened);

            if (parsed > end)
                return parsed + size;
        }
    }
    return 0;
}

/* Returns how much of the text the token takes, or 0 if none starts there. */
static size_t read_token(struct token *token, const char *text, bool starts_line, bool may_repair)
{
    size_t length = 0;

    if (log_line_has_head(text)) {
        length = log_line_parse(&token->data, text);
        if (length == 0 && may_repair)
            length = parse_without_repeat(&token->data, text);
        token->kind = length > 0 ? TOKEN_DATA : TOKEN_DATA_HEAD;
    } else if (log_line_has_trailer(text)) {
        token->kind = TOKEN_DATA_TAIL;
    } else if ((token->verdict = verdict_at(text)) != VERDICT_COUNT) {
        token->kind = TOKEN_CLOSING;
    } else if (text_starts_with(text, LOG_HOLD_PREFIX)) {
        token->kind = TOKEN_HOLD;
    } else if (text_starts_with(text, LOG_VERSION_LINE)) {
        token->kind = TOKEN_VERSION;
    } else if ((text_starts_with(text, "1..") && isdigit((unsigned char)text[3])) ||
               text_starts_with(text, "# Subtest:")) {
        token->kind = TOKEN_PLAN;
    } else if (starts_line && text[0] == '#') {
        token->kind = TOKEN_COMMENT;
    } else {
        return 0;
    }
    token->text = text;
    return length > 0 ? length : 1;
}

/* Reports what starts before `limit`, and returns where it stopped. Lost line ends can put several things in a line. */
static size_t scan_text(struct scanner *scanner, size_t limit)
{
    /* A file with no line feeds has its lines ended by returns. */
    struct token token = {.file_line = 1 + (scanner->line_feeds > 0 ? scanner->line_feeds : scanner->returns)};
    bool may_repair = true; /* once, or a line full of damage would take long */
    size_t position = 0;

    scanner->text[scanner->length] = '\0';
    while ((position += strcspn(scanner->text + position, "# K1")) < limit) {
        const size_t length = read_token(&token, scanner->text + position, position == 0, may_repair);

        if (length > 0)
            scanner->report(scanner->context, &token);
        may_repair &= length == 0 || token.kind != TOKEN_DATA_HEAD;
        position += length > 0 ? length : 1;
    }
    return position;
}

void scanner_finish(struct scanner *scanner)
{
    scan_text(scanner, scanner->length);
    scanner->length = 0;
    scanner->escape = ESCAPE_NONE;
}

static void add_character(struct scanner *scanner, char character)
{
    scanner->text[scanner->length++] = character;
    if (scanner->length == sizeof scanner->text - 1) {
        const size_t scanned = scan_text(scanner, scanner->length - 2 * (size_t)LOG_COLUMNS);

        scanner->length -= scanned;
        memmove(scanner->text, scanner->text + scanned, scanner->length);
    }
}

/* ECMA-48's syntax. A "#" ends a sequence that was cut short, so that it cannot eat the start of a line. */
static void take_printable(struct scanner *scanner, char character)
{
    if (scanner->escape == ESCAPE_NONE || character == '#') {
        scanner->escape = ESCAPE_NONE;
        add_character(scanner, character);
    } else if (scanner->escape == ESCAPE_BEGUN && character == '[') {
        scanner->escape = ESCAPE_CONTROL;
    } else if (character >= (scanner->escape == ESCAPE_CONTROL ? '@' : '0')) {
        scanner->escape = ESCAPE_NONE;
    }
}

static void take_character(struct scanner *scanner, uint32_t character)
{
    if (character <= '~' && log_is_printable((char)character))
        take_printable(scanner, (char)character);
    else if (character == ESCAPE)
        scanner->escape = ESCAPE_BEGUN;
    else if (character == '\n' || character == '\r')
        scanner_finish(scanner);
}

/*
 * Job logs keep each console line as a string of JSON or YAML. The log's own backslashes come only before q, b and s,
 * so the escapes of those formats can be undone in any capture.
 */
static void take_escaped(struct scanner *scanner, char character)
{
    static const char letters[] = "\"'/\\enrt0", meanings[] = "\"'/\\\x1b\n\r\t\0";
    const char *letter = strchr(letters, character);

    if (letter != NULL) {
        take_character(scanner, (uint8_t)meanings[letter - letters]);
    } else if (character == 'x' || character == 'u') {
        scanner->digits_left = character == 'x' ? 2 : 4;
        scanner->code = 0;
    } else {
        take_printable(scanner, '\\');
        take_printable(scanner, character);
    }
}

static void take_byte(struct scanner *scanner, uint8_t byte)
{
    const bool escaped = scanner->after_backslash;

    if (scanner->digits_left > 0 && isxdigit(byte)) {
        scanner->code = scanner->code << 4 | hex_digit_value((char)byte);
        if (--scanner->digits_left == 0)
            take_character(scanner, scanner->code);
        return;
    }
    scanner->digits_left = 0;
    scanner->after_backslash = !escaped && byte == '\\';
    if (escaped && log_is_printable((char)byte))
        take_escaped(scanner, (char)byte);
    else if (byte != '\\')
        take_character(scanner, byte);
}

void scanner_feed(struct scanner *scanner, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const uint8_t byte = bytes[i];

        if (log_is_printable((char)byte) || byte == ESCAPE || byte == '\n' || byte == '\r')
            take_byte(scanner, byte);
        scanner->line_feeds += byte == '\n';
        scanner->returns += byte == '\r';
    }
}

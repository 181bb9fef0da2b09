#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "expect.h"

#define VALUES(...) (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__}))

static Integers set_of(const int64_t *values, size_t count)
{
    Integers set = {0};
    for (size_t i = 0; i < count; i++)
        array_push(set, values[i]);
    return set;
}

static void expect_bytes(const char *text, int64_t expected)
{
    int64_t bytes = -1;
    Error error;
    expect(parse_bytes(text, &bytes, &error), "%s", error.message);
    assert_int_equal(bytes, expected);
}

static void expect_sweep(const char *text, const int64_t *expected, size_t count)
{
    Integers sizes = {0};
    Error error;
    expect(parse_sizes(text, &sizes, &error), "%s: %s", text, error.message);
    assert_int_equal(sizes.count, count);
    assert_memory_equal(sizes.items, expected, count * sizeof *expected);
    array_free(sizes);
}

static void expect_refusal(const char *text, const char *named)
{
    Integers sizes = {0};
    Error error = {0};
    expect(!parse_sizes(text, &sizes, &error), "'%s'", text);
    expect(strstr(error.message, named), "'%s': %s", text, error.message);
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_int_equal(sizes.count, 0);
}

static void units_are_binary_in_any_spelling(void **state)
{
    (void)state;
    const char *const spellings[] = {"4096", "4096B", "4k",    "4K",   "4KB",
                                     "4kb",  "4KiB",  "4 KiB", "4kib", "04096"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        expect_bytes(spellings[i], 4096);
    expect_bytes("0", 0);
    expect_bytes("711", 711);
    expect_bytes("1.5M", 1572864);
    expect_bytes("8g", 8589934592);
    expect_bytes("4294967297", 4294967297);
    expect_bytes("1024T", MAX_BYTES);
}

static void sweeps_come_in_every_form(void **state)
{
    (void)state;
    expect_sweep("711", VALUES(711));
    expect_sweep("711:711", VALUES(711));
    expect_sweep("0", VALUES(0));
    expect_sweep("1M, 64 ,711,64", VALUES(64, 711, MIB));
    expect_sweep("3:30", VALUES(3, 6, 12, 24));
    expect_sweep("0:8", VALUES(0, 1, 2, 4, 8));
    expect_sweep("0:20:x4", VALUES(0, 1, 4, 16));
    expect_sweep("512M:8G:x4", VALUES(512 * MIB, 2 * GIB, 8 * GIB));
    expect_sweep("775:778:+1", VALUES(775, 776, 777, 778));
    expect_sweep("0:2500:+1K", VALUES(0, 1024, 2048));
    expect_sweep("1:4,3:6:+3", VALUES(1, 2, 3, 4, 6));
    expect_sweep("2:1024T:x9223372036854775807", VALUES(2));
}

static void what_is_no_size_is_refused(void **state)
{
    (void)state;
    const char *const texts[] = {"",    "abc", "-1",   "+1",    "1e3", "0x10", "nan", "inf", "4Q",
                                 "4KK", "K",   "1,,2", "1.2.3", "1,",  ":4",   "4:",  "4 4", "."};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_refusal(texts[i], strpbrk(texts[i], ",:") ? "''" : texts[i]);
    expect_refusal("1.5", "1.5");
    expect_refusal("0.3K", "0.3K");
    expect_refusal("1025T", "1025T");
    expect_refusal("99999999999999999999999", "99999999999999999999999");
}

static void what_is_no_range_is_refused(void **state)
{
    (void)state;
    const char *const steps[] = {"1:8:", "1:8:2", "1:8:x1", "1:8:x-2", "1:8:+0", "1:8:x2:x2"};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        expect_refusal(steps[i], "step");
    expect_refusal("4M:1", "1:4M");
}

static void a_sweep_has_a_limit(void **state)
{
    (void)state;
    Integers sizes = {0};
    Error error;
    assert_true(parse_sizes(phrase("1:%d:+1", MAX_SIZES).text, &sizes, &error));
    assert_int_equal(sizes.count, MAX_SIZES);
    array_free(sizes);
    expect_refusal(phrase("0:%d:+1", MAX_SIZES).text, phrase("%d", MAX_SIZES).text);
    expect_refusal("1:1G:+1", phrase("%d", MAX_SIZES).text);
}

static void numbers_must_fill_their_text(void **state)
{
    (void)state;
    int64_t integer;
    double real;
    assert_true(parse_integer("-12", &integer) && integer == -12);
    assert_true(parse_real("2.5e-1", &real) && real == 0.25);
    assert_false(parse_integer("", &integer) || parse_integer("12x", &integer) ||
                 parse_integer("1.0", &integer) || parse_integer("9223372036854775808", &integer));
    assert_false(parse_real("", &real) || parse_real("1 s", &real) || parse_real("nan", &real) ||
                 parse_real("1e999", &real));
}

static void a_printed_size_reads_back_exactly(void **state)
{
    (void)state;
    assert_string_equal(format_bytes(0).text, "0 B");
    assert_string_equal(format_bytes(4096).text, "4 KiB");
    assert_string_equal(format_bytes(4097).text, "4097 B");
    assert_string_equal(format_bytes(1536 * MIB).text, "1536 MiB");
    expect_bytes(format_bytes(MAX_BYTES).text, MAX_BYTES);

    Random random = {1};
    for (int i = 0; i < 10000; i++) {
        int64_t bytes = (int64_t)random_below(&random, 1025) << random_below(&random, 41);
        expect_bytes(format_bytes(bytes).text, bytes);
    }
}

static void amounts_and_durations_are_rounded(void **state)
{
    (void)state;
    assert_string_equal(format_amount(711).text, "711 B");
    assert_string_equal(format_amount(1.5 * GIB).text, "1.5 GiB");
    assert_string_equal(format_amount(416.2 * MIB).text, "416 MiB");
    assert_string_equal(format_duration(0).text, "0 ns");
    assert_string_equal(format_duration(999.4).text, "999 ns");
    assert_string_equal(format_duration(999.6).text, "1 us");
    assert_string_equal(format_duration(-1234).text, "-1.23 us");
    assert_string_equal(format_duration(215.7e6).text, "216 ms");
    assert_string_equal(format_duration(7200e9).text, "7200 s");
    assert_string_equal(format_duration(NAN).text, "-");
    assert_string_equal(format_share(0).text, "0 %");
    assert_string_equal(format_share(3.0 / 100000).text, "0.003 %");
    assert_string_equal(format_share(0.004).text, "0.4 %");
    assert_string_equal(format_share(0.0999).text, "10 %");
    assert_string_equal(format_share(0.93).text, "93 %");
    assert_string_equal(format_count(1, "rank").text, "1 rank");
    assert_string_equal(format_count(0, "rank").text, "0 ranks");
}

static void sets_are_listed_briefly(void **state)
{
    (void)state;
    Integers set = set_of(VALUES(0, 1, 2, 3, 7, 1024));
    assert_string_equal(format_ranges(&set).text, "0-3, 7, 1024");
    assert_string_equal(format_sizes(&set).text, "0 B, 1 B, 2 B, 3 B, 7 B, 1 KiB");
    for (int64_t size = 2 * KIB; size <= 100 * KIB; size += KIB)
        array_push(set, size);
    assert_string_equal(format_sizes(&set).text, "105 sizes from 0 B to 100 KiB");
    Phrase ranges = format_ranges(&set);
    assert_true(strlen(ranges.text) < 80);
    assert_string_equal(strrchr(ranges.text, ','), ", ...");
    array_free(set);
}

static void a_list_splits_without_empty_parts(void **state)
{
    (void)state;
    Texts parts = text_split(" eth0, mlx5_0:1,,", ", ");
    assert_int_equal(parts.count, 2);
    assert_string_equal(parts.items[0], "eth0");
    assert_string_equal(parts.items[1], "mlx5_0:1");
    texts_free(&parts);
    assert_int_equal(text_split(", ", ", ").count + text_split(NULL, ", ").count, 0);
}

static void plain_words_are_not_quoted(void **state)
{
    (void)state;
    char *command = NULL;
    text_append_word(&command, "./latency");
    text_append_word(&command, "--sizes=512:1024:+1,4K");
    text_append_word(&command, "two words");
    assert_string_equal(command, "./latency --sizes=512:1024:+1,4K 'two words'");
    free(command);
}

static void a_shell_reads_quoted_words_back(void **state)
{
    (void)state;
    const char *const words[] = {"",  "it's", "''", "$HOME", "`true`", "a\nb",  "\\",
                                 "*", "~",    "#",  "a;b",   "\"",     "{a,b}", "n\xc3\xb8ne"};
    char *command = text_copy("printf '<%s>'"), *expected = NULL, echoed[256] = "";
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        text_append_word(&command, words[i]);
        text_append(&expected, "<%s>", words[i]);
    }
    FILE *shell = must_have(popen(command, "r")); /* NOLINT(cert-env33-c): it is the judge here */
    assert_true(fread(echoed, 1, sizeof echoed - 1, shell) > 0);
    assert_int_equal(pclose(shell), 0);
    assert_string_equal(echoed, expected);
    free(command);
    free(expected);
}

static void expect_as_utf8(const char *text, const char *expected)
{
    char *copy = text_as_utf8(text);
    assert_string_equal(copy, expected);
    free(copy);
}

static void only_valid_utf8_is_kept(void **state)
{
    (void)state;
    const char *valid = "a \xc3\xb8 \xe2\x82\xac \xf0\x9f\x98\x80 \xf4\x8f\xbf\xbf";
    expect_as_utf8(valid, valid);
    expect_as_utf8("n\xf8n \x80", "n?n ?");     /* Latin-1, and a stray tail */
    expect_as_utf8("\xe2\x82", "??");           /* cut short */
    expect_as_utf8("\xc0\xaf", "??");           /* longer than it need be */
    expect_as_utf8("\xed\xa0\x80", "???");      /* a surrogate */
    expect_as_utf8("\xf4\x90\x80\x80", "????"); /* past the last character */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_are_binary_in_any_spelling),
        cmocka_unit_test(sweeps_come_in_every_form),
        cmocka_unit_test(what_is_no_size_is_refused),
        cmocka_unit_test(what_is_no_range_is_refused),
        cmocka_unit_test(a_sweep_has_a_limit),
        cmocka_unit_test(numbers_must_fill_their_text),
        cmocka_unit_test(a_printed_size_reads_back_exactly),
        cmocka_unit_test(amounts_and_durations_are_rounded),
        cmocka_unit_test(sets_are_listed_briefly),
        cmocka_unit_test(a_list_splits_without_empty_parts),
        cmocka_unit_test(plain_words_are_not_quoted),
        cmocka_unit_test(a_shell_reads_quoted_words_back),
        cmocka_unit_test(only_valid_utf8_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

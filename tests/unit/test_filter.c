#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "format/filter.h"
#include "format/filter_syntax.h"
#include "support.h"

#define REGIONS "SCOREP_REGION_NAMES_BEGIN "
#define FILES "SCOREP_FILE_NAMES_BEGIN "

static struct filter *read_text(const char *text, struct error *error)
{
    static const char *path;
    if (!path)
        path = scratch_path("test.filter");
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    fputs(text, stream);
    fclose(stream);
    return filter_read(path, error);
}

static enum filter_verdict verdict(const char *text, const char *name, const char *symbol, const char *file)
{
    struct error error;
    struct filter *filter = read_text(text, &error);
    assert_succeeds(filter, error);
    enum filter_verdict result = filter_apply(filter, name, symbol, file);
    filter_free(filter);
    return result;
}

static bool excludes(const char *pattern, const char *name, const char *symbol)
{
    char *text = format_text(REGIONS "EXCLUDE %s", pattern);
    bool result = verdict(text, name, symbol, "") == FILTER_EXCLUDES;
    free(text);
    return result;
}

static void last_rule_wins_in_each_list(void **state)
{
    (void)state;
    const char *text = "\xef\xbb\xbf# note\r\n" FILES "EXCLUDE */lib/*\r\nSCOREP_FILE_NAMES_END\r\n" REGIONS
                       "EXCLUDE a* # b\r\n\tINCLUDE ab* EXCLUDE abc MANGLED s_ INCLUDE z";
    assert_int_equal(verdict(text, "a", "", "x.c"), FILTER_EXCLUDES);
    assert_int_equal(verdict(text, "ab", "", "x.c"), FILTER_INCLUDES);
    assert_int_equal(verdict(text, "abc", "", "x.c"), FILTER_EXCLUDES);
    assert_int_equal(verdict(text, "b", "", "x.c"), FILTER_SILENT);
    assert_int_equal(verdict(text, "ab", "", "/a/lib/b/x.c"), FILTER_EXCLUDES);
    assert_int_equal(verdict(text, "s", "s_", "x.f"), FILTER_EXCLUDES);
    assert_int_equal(verdict(text, "y", "z", "x.c"), FILTER_SILENT);
    assert_int_equal(verdict(REGIONS "EXCLUDE f INCLUDE *", "f", "", ""), FILTER_SILENT);
}

static void syntax_errors_name_line_and_token(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\r\n\nEXCLUDE f", "test.filter:3: unexpected 'EXCLUDE'"},
        {REGIONS "\nfoo", ":2: unexpected 'foo'"},
        {FILES "EXCLUDE MANGLED f", "unexpected 'MANGLED'"},
        {REGIONS "SCOREP_FILE_NAMES_END", "unexpected 'SCOREP_FILE_NAMES_END'"},
        {REGIONS "EXCLUDE f \\\r\n g", ":1: a backslash"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_null(read_text(cases[i][0], &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void patterns_for_the_gcc_plugin_match_demangled_names(void **state)
{
    (void)state;
    static const struct {
        const char *pattern, *matching, *other;
    } cases[] = {
        {"f", "ns::A::f(int) const", "ns::A::ff(int)"},
        {"A::f", "ns::A::f(int)", "ns::BA::f(int)"},
        {"f", "int f<int>(int)", "g(f)"},
        {"add", "decltype ({parm#1}+{parm#2}) add<int>(int, int)", "add(int)::{lambda()#1}::operator()() const"},
        {"proc", "mod::proc", "solve proc"},
        {"std::*", "void std::sort<int*>(int*, int*)", "f(std::string)"},
        {"int\\ main(int,\\ char**)", "main", "domain"},
        {"int?main(int,?char**)", "main", "A::main(int, char**)"},
        {"void\\ Domain::f(const\\ Real_t&,\\ Index_t)", "Domain::f(double const&, int)", "Domain::f(double const&)"},
        {"void?f(const?Real_t&)", "f(double const&)", "f(double)"},
        {"void*Calc*", "CalcForce(Domain&)", "Apply(Calc&)"},
        {"*\\ f(*", "f(int)", "ff(int)"},
        {"*?f(*)", "f(int)", "g(int)"},
        {"Vec?cross(Vec,?Vec)", "cross(Vec, Vec)", "cross(Mat, Mat)"},
        {"Real_t&?Domain::x(Index_t)", "Domain::x(int)", "Domain::x(int) const"},
        {"double\\ A::get()\\ const", "A::get() const", "A::get()"},
        {"static\\ void\\ A::f()", "A::f()", "A::f(int)"},
        {"void\\ f(long\\ unsigned\\ int)", "f(unsigned long)", "f(long)"},
        {"void\\ f(double\\*)", "f(double*)", "f(double)"},
        {"double*\\ f(int)", "f(int)", "f(float)"},
        {"void\\ f(std::vector<int>&)", "f(std::vector<int, std::allocator<int> >&)",
         "f(std::vector<char, std::allocator<char> >&)"},
        {"void\\ f(const\\ string&)", "f(std::__cxx11::basic_string<char> const&)", "f(int)"},
        {"std::string\\ name()", "name[abi:cxx11]()", "names()"},
        {"T\\ f(T)\\ \\[with\\ T\\ =\\ int\\]", "int f<int>(int)", "double f<double>(double)"},
        {"void\\ V<T,\\ N>::add(T)\\ \\[with\\ T\\ =\\ long\\ int;\\ int\\ N\\ =\\ 3\\]", "V<long, 3>::add(long)",
         "V<long, 4>::add(long)"},
        {"Domain::Domain(Int_t,\\ Index_t)", "Domain::Domain(int, int)", "Domain::Domain(int)"},
        {"void\\ {anonymous}::f()", "(anonymous namespace)::f()", "f()"},
        {"bool\\ A::operator<(const\\ A&)", "A::operator<(A const&)", "A::operator<<(A const&)"},
        {"double&\\ M::operator()(int,\\ int)", "M::operator()(int, int)", "M::operator()(int)"},
        {"void\\ Send(Domain&,\\ Real_t&\\ (Domain::**)(Index_t))", "Send(Domain&, double& (Domain::**)(int))",
         "Send(Domain&, int)"},
        {"void\\ *", "void f<int>()", "f()"},
        {"get?x(int)", "get_x(int)", "x(int)"},
        {"MANGLED _ZN1AC2Ev", "_ZN1AC1Ev", "_ZN1AD1Ev"},
        {"MANGLED _ZN1A2C2Ev", "_ZN1A2C2Ev", "_ZN1A2C1Ev"},
        {"caf\xe9", "caf\\xe9", "caf\xe8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (!excludes(cases[i].pattern, cases[i].matching, ""))
            fail_msg("%s does not match %s", cases[i].pattern, cases[i].matching);
        if (excludes(cases[i].pattern, cases[i].other, ""))
            fail_msg("%s matches %s", cases[i].pattern, cases[i].other);
    }
    assert_true(excludes("timer_*", "timers::timer_start", "__timers_MOD_timer_start"));
}

static void random_text(char *text, uint64_t *seed)
{
    static const char *const pieces[] = {"a", "b",  "*", "?", "\\ ", "(",   ")",        "<",
                                         ">", "::", ",", "[", "]",   "int", "operator", "&"};
    *text = '\0';
    for (uint64_t count = 1 + random_below(seed, 7); count > 0; count--)
        text = stpcpy(text, pieces[random_below(seed, COUNT_OF(pieces))]);
}

static void whatever_fnmatch_matches_is_matched(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        char pattern[64], name[64];
        random_text(pattern, &seed);
        char *text = format_text(REGIONS "EXCLUDE %s", pattern);
        struct error error;
        struct filter *filter = read_text(text, &error);
        assert_succeeds(filter, error);
        for (int i = 0; i < 200; i++) {
            random_text(name, &seed);
            for (char *at = name; (at = strchr(at, '\\'));)
                *at = 'a';
            if (filter_apply(filter, name, "", "") != FILTER_EXCLUDES && fnmatch(pattern, name, 0) == 0)
                fail_msg("%s does not match %s", pattern, name);
        }
        filter_free(filter);
        free(text);
    }
}

static void quoted_names_match_themselves_only(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a*", "ab"}, {"a b#?", "a b#c"}, {"[ab]", "a"}, {"end\\", "end"}, {"EXCLUDE", "E"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *quoted = filter_quote(cases[i][0]), *rule = format_text("MANGLED %s\n", quoted);
        assert_true(excludes(rule, cases[i][0], ""));
        assert_false(excludes(rule, cases[i][1], ""));
        free(quoted);
        free(rule);
    }
}

static void notes_rules_that_match_without_deciding(void **state)
{
    (void)state;
    struct error error;
    struct filter *filter = read_text(REGIONS "EXCLUDE f f g f*", &error);
    filter_apply(filter, "f", "", "");
    assert_int_equal(filter_rule_count(filter), 4);
    assert_memory_equal(filter_matched_rules(filter), "\1\1\0\1", 4);
    filter_free(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(last_rule_wins_in_each_list),
        cmocka_unit_test(syntax_errors_name_line_and_token),
        cmocka_unit_test(patterns_for_the_gcc_plugin_match_demangled_names),
        cmocka_unit_test(whatever_fnmatch_matches_is_matched),
        cmocka_unit_test(quoted_names_match_themselves_only),
        cmocka_unit_test(notes_rules_that_match_without_deciding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

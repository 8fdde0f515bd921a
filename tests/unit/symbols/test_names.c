/* Demangling, shortening and matching. */
#include <locale.h>
#include <string.h>

#include "tests/support/unit.h"
#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/symbols/demangle.h"
#include "tools/lbrlab/symbols/names.h"

void before_each_test(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

TEST(each_language_is_demangled)
{
    static const char *const names[][2] = {
        {"_ZN4demo4workEi", "demo::work(int)"},
        {"_ZN4demo4workEi@plt", "demo::work(int)@plt"},
        {"_ZN4demo4workEi.cold", "demo::work(int) [clone .cold]"},
        {"_ZN4demo4spin17h0123456789abcdefE", "demo::spin"},
        {"_ZN4demo4spin17h0123456789abcdefE.llvm.123456", "demo::spin"},
        {"_ZN41_$LT$demo..Grid$u20$as$u20$demo..Walk$GT$4walk17h0123456789abcdefE", "<demo::Grid as demo::Walk>::walk"},
        {"_ZN49_$LT$r..Gr$uf6$$udf$e$u20$as$u20$r..$u6b69$Go$GT$4walk17h0123456789abcdefE",
         "<r::Größe as r::歩Go>::walk"},
        {"work.llvm.123456", "work"},
        {"_RNvCs1234_4demo4spin", "demo::spin"},
        {"_RINvCs1234_4demo4spinmEB2_", "demo::spin::<u32>"},
        {"_D4demo4spinFiZi", "demo.spin(int)"},
        {"__grid_MOD_walk", "grid::walk"},
        {"main.(*Grid).Walk", "main.(*Grid).Walk"},
        {"grid__walk", "grid__walk"},
        {"_DYNAMIC", "_DYNAMIC"},
        {"_Reset", "_Reset"},
        {"_ZN4demo", "_ZN4demo"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangle(names[i][0], false), names[i][1]);
    assert_string_equal(demangle("grid__walk__2", true), "grid.walk");
    assert_string_equal(demangle("_ada_demo", true), "demo");
    assert_string_equal(demangle("Not__Ada", true), "Not__Ada");
    assert_string_equal(demangle("aSO__bSO__cSO__dSO", true), "aSO__bSO__cSO__dSO");
}

static const char *repeated(const char *head, const char *middle, size_t count, const char *tail)
{
    struct text text = LOCAL_TEXT(1 << 16);

    text_add(&text, "%s", head);
    while (count-- > 0)
        text_add(&text, "%s", middle);
    return intern_format("%s%s", text.data, tail);
}

/* Types, each of which is a pair of the one before. `first` numbers the substitution of the template. */
static const char *doubling_types(size_t first)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *pair = first == 0 ? "S_" : intern_format("S%c_", digits[first - 1]), *types = "1pIiiE";

    for (size_t i = first; i < strlen(digits); i++)
        types = intern_format("%s%sIS%c_S%c_E", types, pair, digits[i], digits[i]);
    return types;
}

TEST(a_long_name_is_demangled_and_cut)
{
    const char *first = demangle(intern_format("_Z1f%si", doubling_types(0)), false);
    const char *second = demangle(intern_format("_Z1f%sl", doubling_types(0)), false);

    assert_true(text_starts_with(first, "f(p<int, int>, p<p<int, int>, p<int, int> >, "));
    assert_in_range(strlen(first), LONGEST_NAME - 8, LONGEST_NAME);
    assert_string_not_equal(first, second);
    assert_string_equal(demangle(repeated("_Z1f", "4Grid", 300, "i"), false), repeated("f(", "Grid, ", 300, "int)"));
    assert_in_range(strlen(demangle(repeated("", "plain", 10000, ""), false)), LONGEST_NAME - 8, LONGEST_NAME);
}

TEST(a_name_that_would_exhaust_time_or_stack_stays_mangled)
{
    const char *const names[] = {
        /* The search for a parameter pack writes nothing. */
        intern_format("_Z1fDp1qI%sE", doubling_types(1)),
        repeated("_Z1fIiEv", "1aIRT_E", 550, ""),
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangle(names[i], false), names[i]);
    assert_true(text_starts_with(demangle(repeated("_Z1f", "P", 16000, "i"), false), "_Z1fPPP"));
    assert_string_equal(demangle("_Z1fv", false), "f()");
}

TEST(a_short_name_keeps_what_tells_most)
{
    static const char *const names[][2] = {
        {"int n::f<int>(int)", "int n::f<int>(int)"},
        {"void std::__introsort_loop<__gnu_cxx::__normal_iterator<int*, std::vector<int> >, long>(int*, int*, long)",
         "std::__introsort_loop<...>(...)"},
        {"Grid::walk(std::vector<std::pair<int, int>, std::allocator<std::pair<int, int> > > const&) const",
         "Grid::walk(std::vector<...> const&) const"},
        {"std::ostream& operator<< <Grid>(std::basic_ostream<char, std::char_traits<char> >&, Grid const&)",
         "operator<< <Grid>(std::basic_ostream<...>&, Grid const&)"},
        {"(anonymous namespace)::Less::operator()(some::space::Item const&, some::space::Item const&)",
         "(anonymous namespace)::Less::operator()(...)"},
        {"<demo::Grid<alloc::vec::Vec<u8>, fn(u8) -> u8> as demo::Walk>::walk",
         "<demo::Grid<...> as demo::Walk>::walk"},
        {"void std::__insertion_sort<Item*, Less>(Item*, Less) [clone .constprop.0] [clone .cold]",
         "std::__insertion_sort<...>(...).constprop.0.cold"},
        {"a_name_in_plain_c_that_has_no_brackets_and_yet_goes_on_and_on_to_its_end",
         "a_name_in_plain_c_...s_and_yet_goes_on_and_on_to_its_end"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(short_name(names[i][0]), names[i][1]);
        assert_true(shown_name_matches(names[i][0], names[i][1]));
    }

    const char *wide = short_name(repeated("a", "漢", 60, ""));

    assert_string_equal(safe_text(wide), wide);
    assert_in_range(display_width(wide), 30, SHORT_NAME_WIDTH);
}

TEST(a_function_is_found_as_its_author_wrote_it)
{
    static const char *const names[][2] = {
        {"int n::f<int>(int)", "n::f"},
        {"n::f(char const*, int) const", "n::f(char const *,int)"},
        {"n::Box<int, std::allocator<int> >::get() const", "n::Box::get"},
        {"n::(anonymous namespace)::f(int)", "n::f"},
        {"n::name[abi:cxx11]() [clone .cold]", "n::name"},
        {"Less::operator()(int, int) const", "Less::operator()"},
        {"Row::operator[](int)", "Row::operator[]"},
        {"bool operator< <int>(Box<int>, Box<int>)", "operator<"},
        {"work.constprop.0.isra.0", "work"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"<demo::Grid<T> as demo::Walk>::walk", "demo::Grid::walk"},
        {"<demo::Grid<T> as demo::Walk>::walk", "<demo::Grid as demo::Walk>::walk"},
        {"<demo::Grid>::new", "demo::Grid::new"},
        {"demo::spin::<u32>", "demo::spin"},
        {"demo.spin!(int).spin(int)", "demo.spin"},
        {"demo.Grid!(int).Grid.walk(int)", "demo.Grid.walk"},
        {"D main", "main"},
        {"main.(*Grid).Walk", "main.Grid.Walk"},
        {"main.Sum[go.shape.int]", "main.Sum"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!shown_name_matches(names[i][0], names[i][1]))
            fail_msg("%s is not found as %s", names[i][0], names[i][1]);
    }
}

TEST(another_function_is_not)
{
    static const char *const names[][2] = {
        {"int n::f<int>(int)", "f"},
        {"int n::f<int>(int)", "n::f<long>"},
        {"int n::f<int>(int)", "int"},
        {"n::f(int)", "n::f(long)"},
        {"n::f(int)", "n"},
        {"n::fa(int)", "n::f"},
        {"n::Box<int>::get()", "n::Box"},
        {"f(int)::{lambda()#1}::operator()() const", "f"},
        {"operator<<(std::vector<int>)", "operator<"},
        {"operator new[](unsigned long)", "operator new"},
        {"main.work", "main"},
        {"work@plt", "work"},
        {"<demo::Grid as demo::Walk>::walk", "demo::Grid"},
        {"demo::spin::{{closure}}", "demo::spin"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (shown_name_matches(names[i][0], names[i][1]))
            fail_msg("%s is found as %s", names[i][0], names[i][1]);
    }
}

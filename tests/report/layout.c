/* Room for text in figures, and numbers as they are shown. */
#include "src/report/page/layout.h"
#include "tests/io/support.h"

TEST_CASE(crowded_labels_cover_neither_each_other_nor_the_frame)
{
    const bw_box frame = {0, 0, 340, 270};
    bw_box taken[24];
    for (int i = 0; i < BW_COUNT(taken); i++) {
        const bw_box box = taken[i] = bw_place_label(250 + i, 60 + i % 5, 50, 12, frame, taken, i);
        assert_true(box.left >= 0 && box.top >= 0 && box.right <= 340 && box.bottom <= 270);
        for (int j = 0; j < i; j++) {
            assert_true(box.left >= taken[j].right || box.right <= taken[j].left ||
                        box.top >= taken[j].bottom || box.bottom <= taken[j].top);
        }
    }
}

TEST_CASE(a_long_name_keeps_both_ends_and_whole_characters)
{
    bw_draft draft = {0};
    for (int room = 60; room < 150; room++) {
        const char *text =
            bw_text_shortened(&draft, "Ärger über 日本語のとても長い名前 für Größe #2", 12, room);
        assert_true(bw_text_width(text, 12) <= room);
        assert_true(strncmp(text, "Ä", 2) == 0 && strstr(text, "#2") && !strstr(text, "Ã"));
    }
    bw_arena_release(&draft.owned);
}

TEST_CASE(quantities_have_three_digits_and_a_prefix)
{
    bw_draft draft = {0};
    assert_string_equal(bw_draft_quantity(&draft, 0.01234, "s"), "12.3 ms");
    assert_string_equal(bw_draft_quantity(&draft, 0.99996, "J"), "1.00 J");
    assert_string_equal(bw_draft_quantity(&draft, 4321, "s"), "4321 s");
    assert_string_equal(bw_draft_quantity(&draft, 9.996e6, "B/s"), "10.0 MB/s");
    assert_string_equal(bw_draft_number(&draft, -0.000456789), "-0.000457");
    bw_arena_release(&draft.owned);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crowded_labels_cover_neither_each_other_nor_the_frame),
        cmocka_unit_test(a_long_name_keeps_both_ends_and_whole_characters),
        cmocka_unit_test(quantities_have_three_digits_and_a_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

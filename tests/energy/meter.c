/* An external meter's log, as meters' programs and spreadsheets save it. */
#include "rig.h"

#include <time.h>
#include <utime.h>

/* A row is `time` through strftime(), then `rest` with any @ as the watts times `scale`. */
typedef struct form {
    const char *head, *time, *rest;
    double scale;
    char mark;
} form;

/* The local zone is an hour east of Greenwich. */
static const form forms[] = {
    {"time,watts\n", "%s", ",@\n", 1, '.'},
    {"", "%s.0", " @\n", 1, '.'},
    {"\xef\xbb\xbfTimestamp,Power (mW)\r\n", "%s000", ",@\r\n", 1e3, '.'},
    {"ns,power_uw\r", "%s000000000", ",@\r", 1e6, '.'},
    {"timestamp, name, power.draw [W], power.limit [W]\n", "%Y/%m/%d %T.000", ", A, @ W, 300 W\n",
     1, '.'},
    {"sep=;\nMessung vom 04.03.2024\n\nDatum;Zeit;Leistung [kW];Energie [kWh]\n", "%d.%m.%Y;%T",
     ";@;1,5\n", 1e-3, ','},
    {"Model,PM-1\nStarted,2024-03-04 12:59:00\n#,Elapsed,Time,Active power,Power factor\n",
     "7,00:00:01,%FT%T+01:00", ",@,0.9,,\n\n", 1, '.'},
    {"\"Time\",\"Power\"\n", "\"%m/%d/%Y %I:%M:%S %p\"", ",\"@\"\n", 1, ','},
    {"Time\tPower\n[s]\t[mW]\n", "%d/%m/%y %T", "\t@\n", 1e3, '.'},
    {"# time,Voltage (V),Current (mA)\n", "%T", ",5.00,@\n", 200, '.'},
    {"time (UTC),W\n", "%d-%b-%Y 12:%M:%S", ",@\n", 1, '.'},
    {"\"Date Time, GMT+05:30\",W\n", "%F 17:30:%S", ",@\n", 1, '.'},
    {"time (UTC-3),Power state,Power\n", "%F 09:%M:%S", ",1,@\n", 1, '.'},
    {"local time,UTC time,W\n", "%F %T,%F 12:%M:%S", ",@\n", 1, '.'},
    {"time,W\n", "%F 07:%M:%S -0500", ",@\n", 1, '.'},
    {"ts,activePowerKw\n", "%s", ",@\n", 1e-3, '.'},
    {"time,W\n", "%FT12:%M:%S.000Z", ",@\n", 1, '.'},
};

/* A ramp of 10.5 + t watts. From 2 s to 18 s that is 328 J. */
static void append_rows(const form *saved, int first, int last)
{
    FILE *file = fopen("log.csv", "a");
    assert_non_null(file);
    for (int t = first, step = last < first ? -1 : 1; t != last + step; t += step) {
        char time[128], watts[64];
        struct tm date;
        localtime_r(&(time_t){(time_t)EPOCH + t}, &date);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        strftime(time, sizeof time, saved->time, &date);
#pragma GCC diagnostic pop
        snprintf(watts, sizeof watts, "%.4f", (10.5 + t) * saved->scale);
        *strchr(watts, '.') = saved->mark;
        const char *place = strchr(saved->rest, '@');
        fprintf(file, "%s%.*s%s%s", time, (int)(place - saved->rest), saved->rest, watts,
                place + 1);
    }
    fclose(file);
    utime("log.csv", &(struct utimbuf){(time_t)EPOCH, (time_t)EPOCH + 20});
}

static rig metered_nano(void)
{
    rig bench = rig_build(machine_named("Nano"), constant_load);
    bench.options.meter_log = "log.csv";
    bench.options.interval = 0.1;
    return bench;
}

static bw_energy_usage measure_log(const char *column)
{
    rig bench = metered_nano();
    bench.options.meter_column = column;
    succeeds(rig_open(&bench));
    rig_stall(&bench, 60);
    bw_energy_usage usage = rig_between(&bench, 2, 18);
    static char reason[1024];
    snprintf(reason, sizeof reason, "%s", usage.total.reason ? usage.total.reason : "");
    usage.total.reason = reason;
    bw_energy_destroy(bench.energy);
    return usage;
}

TEST_CASE(every_form_gives_the_same_joules)
{
    for (int32_t i = 0; i < BW_COUNT(forms); i++) {
        write_text("log.csv", "%s", forms[i].head);
        append_rows(&forms[i], 0, 20);
        check_near(measure_log("").total.joules, 328, 0, 1e-6, forms[i].time, __FILE__, __LINE__);
    }
}

TEST_CASE(rows_may_be_newest_first_repeated_or_among_notes)
{
    write_text("log.csv", "time,watts\n");
    append_rows(&forms[0], 20, 10);
    append_rows(&(form){"", "%s", ",N/A\n# power off, at @\nMean power,12\n", 1, '.'}, 10, 10);
    append_rows(&forms[0], 12, 0);
    const bw_energy_usage usage = measure_log("");
    assert_within(usage.total.joules, 328, 1e-6);
    assert_int_equal(usage.total.samples, 16);
}

TEST_CASE(a_growing_log_is_followed_and_is_the_whole_total)
{
    write_text("log.csv", "%s", "");
    rig bench = metered_nano();
    succeeds(rig_open(&bench));
    for (int t = 0; t <= 20; t++) {
        if (t % 12 == 0) {
            write_text("log.csv", "time,watts\n"); /* begun anew */
        }
        append_rows(&forms[0], t, t);
        rig_run(&bench, 1);
    }
    bw_energy_rails rails;
    bw_energy_list_rails(bench.energy, &rails);
    assert_string_equal(rails.covers, "meter");
    bw_energy_usage usage = rig_between(&bench, 2, 18);
    assert_within(usage.total.joules, 328, 1e-6);
    assert_within(usage.rails[1].joules, 96, 1e-3);
    usage = rig_between(&bench, 2, 5);
    assert_no_figure(&usage.total, BW_ENERGY_TOO_SHORT, "too short");
    assert_within(usage.rails[1].joules, 18, 1e-3);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_log_of_another_time_is_not_stretched_to_fit)
{
    write_text("log.csv", "time,watts\n");
    append_rows(&forms[0], 3600, 3620);
    bw_energy_usage usage = measure_log("");
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "time zone");
    append_rows(&forms[0], 15, 40);
    usage = measure_log("");
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "log.csv: it has no readings");
}

/* From 23:00 on the eve, with 10 W until the clocks go back at 03:00 and 30 W after that. */
static void check_end_of_summer_time(bool dated, int first, int last, int step)
{
    const time_t change = 1729990800;
    FILE *file = fopen("log.csv", "w");
    assert_non_null(file);
    for (int t = first; t != last; t += step) {
        struct tm date;
        localtime_r(&(time_t){change + t}, &date);
        fprintf(file, "%s%02d:%02d:00,%d\n",
                !dated               ? ""
                : date.tm_mday == 26 ? "2024-10-26 "
                                     : "2024-10-27 ",
                date.tm_hour, date.tm_min, t < 0 ? 10 : 30);
    }
    fclose(file);
    utime("log.csv", &(struct utimbuf){change, change + 7200});
    rig bench = metered_nano();
    succeeds(rig_open(&bench));
    rig_stall(&bench, (double)change + 86400 - EPOCH);
    const double at = (double)change - EPOCH;
    assert_within(rig_between(&bench, at - 14400, at - 60).total.joules, 10 * 14340, 1e-6);
    assert_within(rig_between(&bench, at, at + 6000).total.joules, 30 * 6000, 1e-6);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(the_hour_that_comes_twice_is_told_apart)
{
    check_end_of_summer_time(true, -14400, 7200, 60);
    check_end_of_summer_time(true, 7200, -14460, -60);
    check_end_of_summer_time(false, -14400, 7200, 60);
}

TEST_CASE(one_of_several_columns_can_be_named)
{
    write_text("log.csv", "time,Fan (W),Board (mW)\n");
    append_rows(&(form){"", "%s", ",1,@\n", 1e3, '.'}, 0, 20);
    assert_within(measure_log("board (mW)").total.joules, 328, 1e-6);
}

TEST_CASE(what_would_be_a_guess_is_refused)
{
    static const char *const logs[][2] = {
        {"time,P1 (W),P2 (W)\n1709553600,1,2\n", "'P1 (W)', 'P2 (W)' all hold power"},
        {"time,Energy (Wh)\n1709553600,1\n", "no column's heading names a power"},
        {"time,Power (kVA)\n1709553600,1\n", "no column's heading names a power"},
        {"time,index,W\n1709553600,0,9\n1709553600,1,7\n1709553601,0,9\n", "several channels"},
        {"seconds,watts\n0.0,5\n0.1,5\n", "'0.0' is no time"},
        {"time,watts\n2024-03-04 13:00,5\n", "to the second"},
        {"time,watts\n1709553600,12,5\n", "more cells than the heading"},
        {"time,mW\n1709553600,\"1,250\"\n", "thousands or a fraction"},
        {"time,V,A\n1709553600,230,0.1\n", "mains"},
        {"time,watts\n1709553600,-4\n", "negative"},
        {"time,power\n1709553600,4 dBm\n", "not a power"},
        {"time,power\n1709553600,9.9E37\n", "not a power"},
        {"time,V,A\n1709553600,5,9.9E37\n", "not a current"},
        {"time,watts\n13:00:00+15:00,5\n", "is no time"},
        {"time,watts\n13:00:00+01:77777777777777777777,5\n", "is no time"},
    };
    rig bench = metered_nano();
    fails_with(rig_open(&bench), BW_ERROR_FILE, "log.csv");
    for (int32_t i = 0; i < BW_COUNT(logs); i++) {
        write_text("log.csv", "%s", logs[i][0]);
        fails_with(rig_open(&bench), BW_ERROR_FORMAT, logs[i][1]);
    }
    write_bytes("log.csv", "\xff\xfet\0,\0W\0\n\0", 10);
    fails_with(rig_open(&bench), BW_ERROR_FORMAT, "UTF-8");
}

int main(void)
{
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        TEST(every_form_gives_the_same_joules),
        TEST(rows_may_be_newest_first_repeated_or_among_notes),
        TEST(a_growing_log_is_followed_and_is_the_whole_total),
        TEST(a_log_of_another_time_is_not_stretched_to_fit),
        TEST(the_hour_that_comes_twice_is_told_apart),
        TEST(one_of_several_columns_can_be_named),
        TEST(what_would_be_a_guess_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

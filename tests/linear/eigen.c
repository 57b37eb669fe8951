/* Both eigen solvers recover spectra that were planted in matrices, with small residuals and
 * orthonormal vectors, inside the workspace that they ask for. */
#include "src/linear/eigen.h"
#include "host/arena.h"
#include "host/numbers.h"
#include "src/linear/vectors.h"
#include "tests/checks.h"

enum { SEED = 7 };

typedef void solver(const double *, int32_t, int32_t, double *, double *, double *);
typedef double spectrum(int32_t index); /* descending */

static double decaying(int32_t index)
{
    return pow(0.5, index);
}

static double zero(int32_t index)
{
    (void)index;
    return 0;
}

static double rank_one(int32_t index)
{
    return index == 0;
}

static double repeated(int32_t index)
{
    return 1 / (1 + floor(index / 3.0));
}

static double clustered(int32_t index)
{
    return 1 - 1e-9 * index * index * index;
}

static double indefinite(int32_t index)
{
    return 0.01 * (1 - index);
}

static double *doubles(bw_arena **arena, int64_t count)
{
    double *values = bw_arena_zeroed(arena, count, sizeof *values);
    assert_non_null(values);
    return values;
}

/* Hides a diagonal matrix behind random rotations. */
static double *plant(bw_arena **arena, spectrum *value, int32_t n, double scale)
{
    double *axes = doubles(arena, (int64_t)n * n), *matrix = doubles(arena, (int64_t)n * n);
    uint64_t random = SEED;
    bw_set_identity(axes, n);
    for (int64_t i = 0; n > 1 && i < INT64_C(10) * n; i++) {
        const int64_t other = (i + 1 + (int64_t)(bw_random_unit(&random) * (n - 1))) % n;
        const double angle = 6 * bw_random_unit(&random);
        bw_rotate(axes + i % n * n, axes + other * n, cos(angle), sin(angle), n);
    }
    for (int64_t k = 0; k < n; k++) {
        for (int64_t i = 0; i < n; i++) {
            bw_add_scaled(matrix + i * n, scale * value((int32_t)k) * axes[k * n + i], axes + k * n,
                          n);
        }
    }
    return matrix;
}

static void check(solver *solve, const double *matrix, int32_t n, int32_t count, spectrum *value,
                  double scale)
{
    bw_arena *arena = NULL;
    const int64_t size = bw_eigen_workspace(n);
    double *workspace = doubles(&arena, size + 1), *image = doubles(&arena, n);
    double *values = doubles(&arena, count), *vectors = doubles(&arena, (int64_t)count * n);
    for (int64_t i = 0; i <= size; i++) {
        workspace[i] = NAN;
    }
    solve(matrix, n, count, values, vectors, workspace);
    assert_true(isnan(workspace[size]));
    for (int64_t i = 0; i < count; i++) {
        assert_true(fabs(values[i] - scale * value((int32_t)i)) <= 1e-11 * scale);
        assert_true(i == 0 || values[i] <= values[i - 1]);
        bw_multiply(matrix, n, vectors + i * n, image);
        bw_add_scaled(image, -values[i], vectors + i * n, n);
        assert_true(bw_normalise(image, n) <= 1e-11 * scale);
        for (int64_t j = 0; j <= i; j++) {
            assert_true(fabs(bw_dot(vectors + i * n, vectors + j * n, n) - (i == j)) < 1e-12);
        }
    }
    bw_arena_release(&arena);
}

static void check_both(const double *matrix, int32_t n, spectrum *value, double scale)
{
    const int32_t counts[] = {1, 2, 4, n};
    for (int32_t i = 0; i < BW_COUNT(counts); i++) {
        check(bw_eigen_leading, matrix, n, (int32_t)bw_min(counts[i], n), value, scale);
    }
    check(bw_eigen_jacobi, matrix, n, n, value, scale);
}

TEST_CASE(planted_spectra_are_found_at_any_size_and_scale)
{
    spectrum *const spectra[] = {decaying, zero, rank_one, repeated, clustered, indefinite};
    const int32_t sizes[] = {1, 2, 3, 16, 33, 67};
    const double scales[] = {1e-30, 1, 1e30};
    for (int32_t i = 0; i < BW_COUNT(spectra); i++) {
        for (int32_t j = 0; j < BW_COUNT(sizes); j++) {
            for (int32_t k = 0; k < BW_COUNT(scales); k++) {
                bw_arena *arena = NULL;
                check_both(plant(&arena, spectra[i], sizes[j], scales[k]), sizes[j], spectra[i],
                           scales[k]);
                bw_arena_release(&arena);
            }
        }
    }
}

TEST_CASE(duplicate_bands_are_ordinary)
{
    enum { N = 129 };
    bw_arena *arena = NULL;
    double *matrix = doubles(&arena, (int64_t)N * N);
    for (int32_t i = 0; i < N * N; i++) {
        matrix[i] = 1e-30;
    }
    check_both(matrix, N, rank_one, N * 1e-30);
    bw_arena_release(&arena);
}

TEST_CASE(a_cluster_wider_than_the_krylov_space_is_resolved)
{
    enum { N = 300 };
    bw_arena *arena = NULL;
    check(bw_eigen_leading, plant(&arena, clustered, N, 1), N, 3, clustered, 1);
    bw_arena_release(&arena);
}

/* Spoils exact pairs by more than float32 does, and hands them over in ascending order. */
static void polish_spoilt_pairs(const double *matrix, int32_t n, int32_t count, double *values,
                                double *vectors, double *workspace)
{
    bw_arena *arena = NULL;
    double *exact_values = doubles(&arena, n), *exact = doubles(&arena, (int64_t)n * n);
    double *rough_values = doubles(&arena, n), *rough = doubles(&arena, (int64_t)n * n);
    bw_eigen_jacobi(matrix, n, n, exact_values, exact, workspace);
    uint64_t random = SEED;
    for (int64_t i = 0; i < n; i++) {
        rough_values[n - 1 - i] = exact_values[i] * (1 + 1e-6 * bw_random_unit(&random));
        for (int64_t j = 0; j < n; j++) {
            rough[(n - 1 - i) * n + j] = exact[i * n + j] + 1e-5 * (bw_random_unit(&random) - 0.5);
        }
    }
    bw_eigen_polish(matrix, n, rough_values, rough, count, values, vectors, workspace);
    bw_arena_release(&arena);
}

TEST_CASE(polishing_restores_double_precision)
{
    enum { N = 33 };
    spectrum *const spectra[] = {zero, rank_one, repeated, indefinite};
    bw_arena *arena = NULL;
    for (int32_t i = 0; i < BW_COUNT(spectra); i++) {
        const double *matrix = plant(&arena, spectra[i], N, 1);
        check(polish_spoilt_pairs, matrix, N, 4, spectra[i], 1);
        check(polish_spoilt_pairs, matrix, N, N, spectra[i], 1);
    }
    bw_arena_release(&arena);
}

TEST_CASE(vector_helpers_match_sums_by_hand)
{
    double ramp[11], ones[11], sides[] = {3, 4}, nothing[] = {0, 0}, product[2];
    for (int32_t i = 0; i < BW_COUNT(ramp); i++) {
        ramp[i] = i;
        ones[i] = 1;
    }
    assert_true(bw_dot(ramp, ramp, 11) == 385);
    bw_add_scaled(ones, 2, ramp, 11);
    assert_true(ones[0] == 1 && ones[10] == 21);
    bw_multiply(ramp, 2, sides, product);
    assert_true(product[0] == 4 && product[1] == 18);
    assert_true(bw_normalise(sides, 2) == 5 && fabs(sides[1] - 0.8) < 1e-15);
    assert_true(bw_normalise(nothing, 2) == 0 && nothing[0] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_helpers_match_sums_by_hand),
        cmocka_unit_test(planted_spectra_are_found_at_any_size_and_scale),
        cmocka_unit_test(duplicate_bands_are_ordinary),
        cmocka_unit_test(a_cluster_wider_than_the_krylov_space_is_resolved),
        cmocka_unit_test(polishing_restores_double_precision),
    };
    print_message("seed %d\n", SEED);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "report/scaling/laws.h"

#include <math.h>

#include "base/memory.h"

/* Extra-P's powers, and falling ones for strong scaling. Five noisy points fit many neighbouring laws, so a rarer one
 * must predict better, by a margin for each step of rarity. */
static const struct power {
    int numerator, denominator, rarity;
} powers[] = {{0, 1, 0}, {1, 1, 0}, {2, 1, 0},  {3, 1, 0},  {-1, 1, 0}, {1, 2, 1}, {3, 2, 1}, {-1, 2, 1},
              {5, 2, 2}, {1, 3, 2}, {2, 3, 2},  {4, 3, 3},  {5, 3, 3},  {7, 3, 3}, {8, 3, 3}, {1, 4, 3},
              {3, 4, 3}, {4, 5, 3}, {-1, 3, 2}, {-2, 3, 2}, {5, 4, 3},  {7, 4, 3}, {9, 4, 3}, {11, 4, 3}};

enum { MOST_LOGS = 2, CONSTANT_RARITY = -2 };

static const double margin = 1.3;

/* Without repetitions, errors below this are taken for luck, unless the points are all but exact. */
static const double usual_noise = 0.02;

/* Noise grows with the value, so errors are relative; but only down to this share of the largest value. */
static const double smallest_scale = 1e-3;

struct fitting {
    const struct point *points;
    size_t count;
    double least_scale;
    double *terms; /* by point, for the law at hand */
};

static double term_at(const struct law *law, double size)
{
    return pow(size, (double)law->numerator / law->denominator) * pow(log2(size), law->logs);
}

double law_at(const struct law *law, double size)
{
    return fmax(law->constant + law->factor * term_at(law, size), 0);
}

static double scale_of(const struct fitting *fitting, double value)
{
    return fmax(fabs(value), fitting->least_scale);
}

/* Weighted least squares over all points but one. Neither a negative factor nor a fall below zero is allowed. */
static void fit(const struct fitting *fitting, struct law *law, size_t left_out)
{
    double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (size_t i = 0; i < fitting->count; i++) {
        double value = fitting->points[i].value, term = fitting->terms[i], scale = scale_of(fitting, value);
        double weight = i == left_out ? 0 : 1 / (scale * scale);
        weights += weight;
        x += weight * term;
        y += weight * value;
        xx += weight * term * term;
        xy += weight * term * value;
    }
    bool is_constant = law->numerator == 0 && law->logs == 0;
    law->factor = is_constant ? 0 : fmax((xy - x * y / weights) / (xx - x * x / weights), 0);
    law->constant = (y - law->factor * x) / weights;
    if (law->numerator < 0 && law->constant < 0) {
        law->constant = 0;
        law->factor = xy / xx;
    }
}

static struct law cross_validate(struct fitting *fitting, struct power power, int logs)
{
    struct law law = {.numerator = power.numerator, .denominator = power.denominator, .logs = logs};
    for (size_t i = 0; i < fitting->count; i++)
        fitting->terms[i] = term_at(&law, fitting->points[i].size);
    for (size_t i = 0; i < fitting->count; i++) {
        fit(fitting, &law, i);
        double predicted = law.constant + law.factor * fitting->terms[i], value = fitting->points[i].value;
        law.error += fabs(predicted - value) / scale_of(fitting, (fabs(predicted) + fabs(value)) / 2);
    }
    law.error /= (double)fitting->count;
    fit(fitting, &law, fitting->count);
    return law;
}

static int rarity_of(struct power power, int logs)
{
    if (power.numerator == 0)
        return logs == 0 ? CONSTANT_RARITY : 2 * (logs - 1);
    return power.rarity + (logs == 0 ? 0 : 2 * logs - (power.numerator == power.denominator));
}

struct law choose_law(const struct point *points, size_t count)
{
    struct fitting fitting = {points, count, 0, allocate(count, sizeof(double))};
    for (size_t i = 0; i < count; i++)
        fitting.least_scale = fmax(fitting.least_scale, smallest_scale * fabs(points[i].value));
    fitting.least_scale = fitting.least_scale > 0 ? fitting.least_scale : 1;
    double noise = 0, least_error = INFINITY;
    for (size_t i = 0; i < count; i++)
        noise += points[i].error / scale_of(&fitting, points[i].value) / (double)count;

    struct law laws[COUNT_OF(powers)][MOST_LOGS + 1];
    for (size_t i = 0; i < COUNT_OF(powers); i++)
        for (int logs = 0; logs <= MOST_LOGS; logs++) {
            laws[i][logs] = cross_validate(&fitting, powers[i], logs);
            least_error = fmin(least_error, laws[i][logs].error);
        }
    free(fitting.terms);

    const double rounding = 1e-9, luck = 10;
    noise = fmax(fmax(noise, fmin(usual_noise, luck * least_error)), rounding);
    struct law best = laws[0][0];
    double best_score = INFINITY;
    for (size_t i = 0; i < COUNT_OF(powers); i++)
        for (int logs = 0; logs <= MOST_LOGS; logs++) {
            double score = hypot(laws[i][logs].error, noise) * pow(margin, rarity_of(powers[i], logs));
            if (score < best_score && laws[i][logs].factor >= 0) {
                best_score = score;
                best = laws[i][logs];
            }
        }
    if (fabs(best.constant) < rounding * fitting.least_scale)
        best.constant = 0;
    return best;
}

char *law_text(const struct law *law, const char *parameter)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (law->constant != 0 || law->factor == 0)
        fprintf(stream, "%.3g%s", law->constant, law->factor != 0 ? " + " : "");
    if (law->factor != 0) {
        fprintf(stream, "%.3g", law->factor);
        if (law->numerator)
            fprintf(stream, " %c %s", law->numerator > 0 ? '*' : '/', parameter);
        if (law->denominator > 1)
            fprintf(stream, "^(%d/%d)", abs(law->numerator), law->denominator);
        else if (law->numerator > 1)
            fprintf(stream, "^%d", law->numerator);
        if (law->logs)
            fprintf(stream, " * log2(%s)%s", parameter, law->logs > 1 ? "^2" : "");
    }
    fclose(stream);
    return text;
}

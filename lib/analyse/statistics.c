#include "analyse/statistics.h"

#include <math.h>
#include <string.h>

#include "base/order.h"

double st_quantile(double *x, size_t count, double fraction)
{
    if (!count)
        return NAN;
    /* Hoare's selection. */
    ptrdiff_t wanted = (ptrdiff_t)(fraction * (double)(count - 1));
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        double pivot = x[wanted];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (x[left] < pivot)
                left++;
            while (pivot < x[right])
                right--;
            if (left <= right) {
                double swapped = x[left];
                x[left++] = x[right];
                x[right--] = swapped;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return x[wanted];
}

/* Summed around the first element, so that the mean of equal numbers is exact. */
static double mean_of(const double *x, size_t count)
{
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += x[i] - x[0];
    return count ? x[0] + sum / count : 0;
}

struct st_line st_fit_line(const double *x, const double *y, size_t count)
{
    double x_mean = mean_of(x, count), y_mean = mean_of(y, count), xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        xx += (x[i] - x_mean) * (x[i] - x_mean);
        xy += (x[i] - x_mean) * (y[i] - y_mean);
        yy += (y[i] - y_mean) * (y[i] - y_mean);
    }
    if (!isnormal(xx) || !isnormal(yy))
        return (struct st_line){.base = y_mean};
    double slope = xy / xx;
    return (struct st_line){y_mean - slope * x_mean, slope, fmin(slope * xy / yy, 1),
                            sqrt(xx / count)};
}

struct st_fences st_fences_of(const double *x, size_t count, double *work)
{
    /* For normal noise these lie 3.8 deviations from the mean. */
    memcpy(work, x, count * sizeof *x);
    double low = st_quantile(work, count, 0.1), high = st_quantile(work, count, 0.9);
    return (struct st_fences){low - (high - low), high + (high - low)};
}

static double neighbour_correlation(const double *x, size_t count, double mean)
{
    double squares = 0, products = 0;
    for (size_t i = 0; i < count; i++) {
        squares += (x[i] - mean) * (x[i] - mean);
        products += i ? (x[i] - mean) * (x[i - 1] - mean) : 0;
    }
    return squares > 0 ? fmax(products / squares, 0) : 0;
}

/* The square of the series' part in a cosine wave, scaled so that white noise gives its variance.
 */
static double power_at(const double *x, size_t count, double mean, double frequency)
{
    double wave = cos(frequency / 2), last_wave = wave, turn = 2 * cos(frequency), sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (x[i] - mean) * wave;
        double next_wave = turn * wave - last_wave;
        last_wave = wave;
        wave = next_wave;
    }
    return 2 * sum * sum / (double)count;
}

/* The mean is a wave of frequency 0, so the slowest waves show how much chance puts into it. They
 * do the job of batch means, but lose less where a correlation reaches over a batch's edge. */
struct st_uncertainty st_uncertainty_of_mean(const double *x, size_t count)
{
    enum { WAVES = 13 };
    if (count < 2)
        return (struct st_uncertainty){0};
    size_t waves = count > WAVES ? WAVES : count - 1;
    double mean = mean_of(x, count), r = neighbour_correlation(x, count, mean);
    double power = 0, weight = 0;
    for (size_t i = 1; i <= waves; i++) {
        double frequency = M_PI * (double)i / (double)count;
        power += power_at(x, count, mean, frequency);
        /* How much of frequency 0's power is left here, if the series is AR(1). */
        weight += (1 - r) * (1 - r) / (1 - 2 * r * cos(frequency) + r * r);
    }
    return (struct st_uncertainty){power / weight / (double)count, (double)waves};
}

struct st_uncertainty st_uncertainty_sum(struct st_uncertainty a, struct st_uncertainty b)
{
    if (!a.freedom || !b.freedom)
        return (struct st_uncertainty){0};
    double variance = a.variance + b.variance;
    if (!(variance > 0))
        return (struct st_uncertainty){0, a.freedom + b.freedom};
    /* Welch and Satterthwaite. */
    double part = a.variance / variance, rest = 1 - part;
    return (struct st_uncertainty){variance,
                                   1 / (part * part / a.freedom + rest * rest / b.freedom)};
}

/* The chance that |t| is below sqrt(freedom) * tan(angle): a finite series in the cosine. */
static double student_inside(unsigned freedom, double angle)
{
    double cosine = cos(angle), sum = 0, term = freedom % 2 ? cosine : 1;
    for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double st_student_t(unsigned freedom, double chance)
{
    double low = 0, high = M_PI_2;
    for (int i = 0; i < 50; i++) {
        double middle = (low + high) / 2;
        if (1 - student_inside(freedom, middle) > chance)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(low);
}

void st_spacing_add(struct st_spacing *spacing, uint64_t iteration)
{
    spacing->first = spacing->count++ ? spacing->first : iteration;
    uint64_t other = ST_MAX(iteration, spacing->first) - ST_MIN(iteration, spacing->first);
    while (other) {
        uint64_t rest = spacing->every % other;
        spacing->every = other;
        other = rest;
    }
}

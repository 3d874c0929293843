/* The Prometheus text format, for the node exporter's text-file collector. */
#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "format/printers.h"
#include "format/prometheus_metrics.h"
#include "text/encoded_name.h"
#include "json/writer.h"

struct writer {
    struct st_buffer *out;
    const struct steptrace_profile *profile;
    const struct st_metric *metric;
    bool described; /* the metric, which has no HELP line unless it has a series */
};

static const struct st_encoding name_encoding = {.escaped = "\"\\"};
static const struct st_encoding path_encoding = {.separator = '/', .escaped = "\"\\"};

static void put_label(struct writer *writer, const char *label, const char *name)
{
    if (!name)
        return;
    st_putf(writer->out, ",%s=\"", label);
    st_encode_name(writer->out, &name_encoding, name);
    st_put_char(writer->out, '"');
}

static void put_row_labels(struct writer *writer, const struct st_loop *loop,
                           const struct st_row *row)
{
    st_put(writer->out, ",step=\"");
    st_encode_path(writer->out, &path_encoding, loop, row - loop->rows);
    st_putf(writer->out, "\",kind=\"%s\",depth=\"%" PRIu32 "\"", st_kind_names[row->kind],
            row->depth);
}

static void put_labels(struct writer *writer, const struct st_subject *subject)
{
    const struct st_run *run = subject->run;
    st_put(writer->out, "program=\"");
    if (run->program)
        st_encode_name(writer->out, &name_encoding, run->program);
    st_put_char(writer->out, '"');
    if (run->rank >= 0)
        st_putf(writer->out, ",rank=\"%" PRId64 "\"", run->rank);
    if (subject->loop) {
        put_label(writer, "loop", subject->loop->name);
        put_label(writer, "implicit", subject->loop->implicit ? "true" : NULL);
        if (subject->row)
            put_row_labels(writer, subject->loop, subject->row);
    }
    if (subject->quantity)
        put_label(writer, "name", subject->quantity->name);
    if (subject->value)
        put_label(writer, "name", subject->value->name);
    if (subject->problem) {
        put_label(writer, "kind", st_problem_names[subject->problem->kind]);
        put_label(writer, "name", subject->problem->name);
        /* A mistake's cause may be learnt later, and must not start another series. */
        if (subject->problem->kind == ST_PROBLEM_LIMIT && subject->problem->cause)
            put_label(writer, "cause", st_cause_names[subject->problem->cause]);
    }
    if (subject->meta) {
        put_label(writer, "key", subject->meta->key);
        put_label(writer, "value", subject->meta->value);
    }
}

/* An undefined figure has no series. */
static void put_series(struct writer *writer, const struct st_subject *subject, const char *suffix,
                       const char *quantile, double figure)
{
    const struct st_metric *metric = writer->metric;
    if (!isfinite(figure))
        return;
    if (!writer->described)
        st_putf(writer->out, "# HELP steptrace_%s %s\n# TYPE steptrace_%s %s\n", metric->name,
                metric->help, metric->name, metric->type);
    writer->described = true;
    st_putf(writer->out, "steptrace_%s%s{", metric->name, suffix);
    put_labels(writer, subject);
    put_label(writer, "quantile", quantile);
    st_putf(writer->out, "} %s\n", st_json_number_text(figure).text);
}

static void put_summary(struct writer *writer, const struct st_subject *subject,
                        const struct st_distribution *times)
{
    static const struct {
        const char *label;
        unsigned percent;
    } quantiles[] = {{"0.5", 50}, {"0.9", 90}, {"0.99", 99}};
    for (size_t i = 0; i < ST_COUNT(quantiles); i++)
        put_series(writer, subject, "", quantiles[i].label,
                   st_seconds(st_distribution_percentile(times, quantiles[i].percent)));
    put_series(writer, subject, "_sum", NULL, st_seconds((double)times->sum));
    put_series(writer, subject, "_count", NULL, (double)times->count);
}

static void put_subject(struct writer *writer, struct st_subject subject)
{
    const struct st_metric *metric = writer->metric;
    subject.run = &writer->profile->run;
    const struct st_distribution *times = metric->times ? metric->times(&subject) : NULL;
    if (times)
        put_summary(writer, &subject, times);
    if (metric->figure)
        put_series(writer, &subject, "", NULL, metric->figure(&subject));
}

static void put_problems(struct writer *writer, const struct st_loop *loop,
                         const struct st_problems *problems)
{
    for (size_t i = 0; writer->metric->scope == ST_OF_PROBLEM && i < problems->count; i++)
        put_subject(writer, (struct st_subject){.loop = loop, .problem = &problems->items[i]});
}

static void put_quantities(struct writer *writer, const struct st_loop *loop,
                           const struct st_row *row)
{
    for (uint32_t at = ST_FIXED_QUANTITIES; at < writer->profile->quantity_count; at++)
        if (st_amounts_have(&row->figures.amounts, at))
            put_subject(writer, (struct st_subject){.loop = loop,
                                                    .row = row,
                                                    .quantity = &writer->profile->quantities[at],
                                                    .amount = row->figures.amounts.of[at]});
}

static void put_loop(struct writer *writer, const struct st_loop *loop)
{
    enum st_metric_scope scope = writer->metric->scope;
    if (scope == ST_OF_LOOP)
        put_subject(writer, (struct st_subject){.loop = loop});
    for (size_t i = 1; scope == ST_OF_ROW && i < loop->row_count; i++)
        put_subject(writer, (struct st_subject){.loop = loop, .row = &loop->rows[i]});
    for (size_t i = 0; scope == ST_OF_QUANTITY && i < loop->row_count; i++)
        put_quantities(writer, loop, &loop->rows[i]);
    for (size_t i = 0; scope == ST_OF_VALUE && i < loop->value_count; i++)
        put_subject(writer, (struct st_subject){.loop = loop, .value = &loop->values[i]});
    put_problems(writer, loop, &loop->problems);
}

/* All series of a metric must stand together. */
static void put_metric(struct writer *writer)
{
    const struct steptrace_profile *profile = writer->profile;
    if (writer->metric->scope == ST_OF_RUN)
        put_subject(writer, (struct st_subject){0});
    for (size_t i = 0; writer->metric->scope == ST_OF_META && i < profile->run.meta_count; i++)
        put_subject(writer, (struct st_subject){.meta = &profile->run.meta[i]});
    put_problems(writer, NULL, &profile->problems);
    for (size_t i = 0; i < profile->loop_count; i++)
        put_loop(writer, profile->loops[i]);
}

bool st_print_prometheus(struct st_buffer *out, const struct steptrace_profile *profile,
                         const struct st_print_options *options)
{
    (void)options;
    for (size_t i = 0; i < st_metric_count; i++) {
        struct writer writer = {out, profile, .metric = &st_metrics[i]};
        put_metric(&writer);
    }
    return true;
}

/* Decides where a large trace gets full detail, and how finely the rest is summarised. */
#include "base/sorting.h"
#include "report/page/timeline/chart.h"

enum { MOST_EPISODES = 16 };

/* Where all lanes are too many, a close-up has this many on each side of those that matter. */
enum { NEIGHBOURS = 16 };

/* Opening a location's files and finding the place costs as much as writing this many events. */
enum { EVENTS_PER_VISIT = 100 };

enum { MOST_BINS = 1 << 14, FEWEST_BINS = 4 };

/* Ever finer bands lead from the summary of the run down to each close-up. */
enum { MOST_RUNG_BINS = 4096, FEWEST_RUNG_BINS = 256, RUNG_RATIO = 8, MOST_RUNGS = 5 };

struct subject {
    struct span span;  /* should be shown whole */
    uint64_t centre;   /* is shown in any case */
    struct span limit; /* nothing beyond it is */
    uint32_t locations[2];
    bool has_all_lanes;
};

static bool includes(const struct chart *chart, const struct subject *subject, uint32_t location)
{
    if (chart->lanes[location].number == NO_ID)
        return false;
    for (size_t i = 0; i < COUNT_OF(subject->locations); i++)
        if (location + NEIGHBOURS >= subject->locations[i] && location <= subject->locations[i] + NEIGHBOURS)
            return true;
    return subject->has_all_lanes;
}

/* Takes the events between two marks to be spread evenly. */
static double events_before(const struct timeline *timeline, uint64_t time)
{
    const struct mark *marks = timeline->details->marks;
    size_t next = FIRST_WHERE(i, arrlenu(marks), marks[i].time >= time);
    if (next == 0 || time >= timeline->end_time)
        return next == 0 ? 0 : (double)timeline->event_count;
    struct mark from = marks[next - 1],
                to = next < arrlenu(marks) ? marks[next] : (struct mark){timeline->end_time, timeline->event_count};
    return (double)from.event_count +
           (double)(to.event_count - from.event_count) * (double)(time - from.time) / (double)(to.time - from.time);
}

static bool fits(const struct chart *chart, const struct subject *subject, struct span span, uint64_t budget)
{
    double events = 0;
    for_each_timeline (timeline, chart->analysis)
        if (includes(chart, subject, timeline->location) &&
            (events += events_before(timeline, span.to) - events_before(timeline, span.from)) > (double)budget)
            return false;
    return true;
}

static struct span widened(struct span span, uint64_t margin, struct span limit)
{
    return (struct span){maximum(excess(span.from, margin), limit.from), minimum(span.to + margin, limit.to)};
}

/* The widest that fits, to within a few per cent. */
static struct span find_close_up(const struct chart *chart, const struct subject *subject, uint64_t budget)
{
    struct span core = subject->span;
    if (!fits(chart, subject, core, budget))
        core = (struct span){subject->centre, subject->centre};
    uint64_t low = 0, high = span_length(subject->limit);
    if (fits(chart, subject, subject->limit, budget))
        return subject->limit;
    while (high - low > 1 + low / 32) {
        uint64_t margin = low + (high - low) / 2;
        *(fits(chart, subject, widened(core, margin, subject->limit), budget) ? &low : &high) = margin;
    }
    return widened(core, low, subject->limit);
}

static void add_close_up(struct chart *chart, struct subject subject, uint64_t budget)
{
    if (!subject.has_all_lanes) {
        subject.has_all_lanes = true;
        if (chart->lane_count > 4 * NEIGHBOURS)
            subject.has_all_lanes =
                (uint64_t)chart->lane_count * EVENTS_PER_VISIT <= budget && fits(chart, &subject, subject.span, budget);
    }
    chart->has_narrow_close_up |= !subject.has_all_lanes;
    struct span span = find_close_up(chart, &subject, budget);
    for (uint32_t location = 0; location < chart->analysis->count && span_length(span) > 0; location++)
        if (includes(chart, &subject, location))
            arrput(chart->lanes[location].close_ups, span);
}

/* What counts most is the moment at which the longest wait ends, and whom it was for. */
static struct subject subject_of_episode(const struct chart *chart, const struct episode *episode)
{
    const struct timeline *timeline = timeline_of(chart->analysis, episode->location);
    struct subject subject = {
        {episode->first, episode->last}, episode->last, chart->run, {episode->location, episode->location}};
    const struct wait *waits = timeline->waits;
    uint64_t longest = 0;
    for (size_t next = FIRST_WHERE(i, arrlenu(waits), timeline->calls[waits[i].call].leave > episode->first);
         next < arrlenu(waits) && timeline->calls[waits[next].call].enter < episode->last; next++)
        if (waits[next].duration > longest) {
            longest = waits[next].duration;
            subject.centre = span_of_wait(timeline, &waits[next]).to;
            subject.locations[1] = waits[next].causer;
        }
    return subject;
}

static int compare_spans(const void *left, const void *right)
{
    return COMPARE(((const struct span *)left)->from, ((const struct span *)right)->from);
}

static void merge_close_ups(struct lane *lane)
{
    struct span *spans = lane->close_ups;
    if (!spans)
        return;
    sort_items(spans, arrlenu(spans), sizeof *spans, compare_spans);
    struct span *last = spans;
    for_each (span, spans) {
        if (span->from <= last->to)
            last->to = maximum(last->to, span->to);
        else
            *++last = *span;
    }
    arrsetlen(lane->close_ups, (size_t)(last - spans) + 1);
}

static void forget_close_ups(struct chart *chart)
{
    chart->has_narrow_close_up = false;
    for (uint32_t location = 0; location < chart->analysis->count; location++)
        arrfree(chart->lanes[location].close_ups);
}

void plan_everything(struct chart *chart)
{
    forget_close_ups(chart);
    for (uint32_t location = 0; location < chart->analysis->count; location++)
        arrput(chart->lanes[location].close_ups, chart->run);
}

/* Without a window, the middle of the run or phase shows what is usual. A window or a focus gets the larger part. */
void plan_close_ups(struct chart *chart, uint64_t event_budget)
{
    forget_close_ups(chart);
    const struct episode *episodes = chart->report->episodes;
    uint64_t episode_count = minimum(arrlenu(episodes), MOST_EPISODES);
    bool is_window = span_length(chart->window) > 0;
    uint64_t own_shares = is_window ? 3 * episode_count + 1 : chart->report->focus ? episode_count + 1 : 1;
    uint64_t share = event_budget / (episode_count + own_shares);
    for (size_t i = 0; i < episode_count; i++)
        add_close_up(chart, subject_of_episode(chart, &episodes[i]), share);
    struct subject own = {{chart->usual_moment, chart->usual_moment}, chart->usual_moment, chart->phase};
    if (is_window)
        own = (struct subject){chart->window, chart->window.from, chart->window, .has_all_lanes = true};
    add_close_up(chart, own, own_shares * share);
    for (uint32_t location = 0; location < chart->analysis->count; location++)
        merge_close_ups(&chart->lanes[location]);
}

static struct band band_over(struct span span, uint64_t bin_count)
{
    uint64_t width = span_length(span) / bin_count + 1;
    return (struct band){span.from, width, (uint32_t)((span_length(span) + width - 1) / width)};
}

static void add_ladder(const struct chart *chart, struct lane *lane, struct span close_up, uint64_t bin_count)
{
    uint64_t middle = close_up.from + span_length(close_up) / 2, width = chart->main_band.width / RUNG_RATIO;
    for (int rung = 0; rung < MOST_RUNGS && width * bin_count > span_length(close_up); rung++, width /= RUNG_RATIO) {
        struct span span = widened((struct span){middle, middle}, width * bin_count / 2, chart->run);
        arrput(lane->bands, band_over(span, span_length(span) / width + 1));
    }
}

/* A short window or phase gets a band of its own, with most of the bins. */
void plan_bands(struct chart *chart, uint64_t bin_budget)
{
    struct span home = span_length(chart->window) > 0 ? chart->window : chart->phase;
    bool has_own_band = span_length(home) < span_length(chart->run) / 2;
    uint64_t bin_count = minimum(maximum(bin_budget / chart->lane_count, FEWEST_BINS), MOST_BINS);
    struct band whole = band_over(chart->run, has_own_band ? bin_count / 4 : bin_count);
    chart->main_band = has_own_band ? band_over(home, bin_count - bin_count / 4) : whole;
    uint64_t close_up_count = 1;
    for (uint32_t location = 0; location < chart->analysis->count; location++)
        close_up_count += arrlenu(chart->lanes[location].close_ups);
    uint64_t rung_bins = minimum(bin_budget / close_up_count / MOST_RUNGS, MOST_RUNG_BINS);
    for (struct lane *lane = chart->lanes; lane < chart->lanes + chart->analysis->count; lane++) {
        arrfree(lane->bands);
        arrput(lane->bands, whole);
        if (has_own_band)
            arrput(lane->bands, chart->main_band);
        if (rung_bins >= FEWEST_RUNG_BINS)
            for_each (close_up, lane->close_ups)
                add_ladder(chart, lane, *close_up, rung_bins);
    }
}

#include "analysis/progress_bar.h"

#include <stdio.h>

static const char FULL_BAR[] = "########################################";

static void draw(const struct progress_bar *bar, unsigned percent)
{
    int width = (int)sizeof FULL_BAR - 1;
    fprintf(stderr, "\r%-22s [%-*.*s] %3u%%", bar->title, width, width * (int)percent / 100, FULL_BAR, percent);
}

void progress_bar_start(struct progress_bar *bar, const struct analysis *analysis, const char *title, uint64_t total)
{
    bool is_shown = analysis->options->shows_progress && analysis->transport->rank == 0;
    *bar = (struct progress_bar){is_shown ? title : NULL, maximum(total, 1)};
    if (is_shown)
        draw(bar, 0);
}

void progress_bar_advance(struct progress_bar *bar, uint64_t amount)
{
    if (!bar->title)
        return;
    uint64_t done = minimum(atomic_fetch_add(&bar->done, amount) + amount, bar->total);
    unsigned percent = (unsigned)(100.0 * (double)done / (double)bar->total), shown = bar->shown_percent;
    if (percent > shown && atomic_compare_exchange_strong(&bar->shown_percent, &shown, percent))
        draw(bar, percent);
}

void progress_bar_end(struct progress_bar *bar)
{
    if (bar->title)
        fputs("\r\033[K", stderr);
}

#include "report/page.h"

void page_print(const Page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    fputs(valid, page->stream);
}

int page_case_number(const ReportChange *change, int test, int test_case) {
    int number = test_case + 1;
    for (int i = 0; i < test; i++)
        number += change->tests.items[i].cases.count;
    return number;
}

const char PAGE_STYLE[] =
    ":root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1c2128;--soft:#59636e;"
    "--rule:#d8dee4;--shade:#f3f5f7;--link:#0b5cc4;--reached:#1a7f37;--reached-back:#dcf7e3;"
    "--startup:#0b63c9;--startup-back:#e0eeff;--missed:#c4222e;--missed-back:#ffe5e3;"
    "--warn:#8a5d00;--warn-back:#fff6d6}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#0e1116;--card:#161b22;--ink:#e3e9ef;"
    "--soft:#98a3af;--rule:#2f3741;--shade:#1d232c;--link:#6cb2ff;--reached:#56d06f;"
    "--reached-back:#15301f;--startup:#6cb2ff;--startup-back:#152a45;--missed:#ff8078;"
    "--missed-back:#3d1b1d;--warn:#e3b341;--warn-back:#322810}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;max-width:76rem;padding:2rem 1.25rem 4rem;background:var(--page);"
    "color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:break-word}\n"
    "h1{font-size:1.7rem;line-height:1.25;margin:0 0 .3rem}\n"
    "h2{font-size:1.2rem;margin:2.6rem 0 .3rem}\n"
    "p{margin:.3rem 0 .7rem}\n"
    "a{color:var(--link);text-decoration:none}a:hover{text-decoration:underline}\n"
    "code,pre,.code{font:12.5px/1.55 ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;"
    "tab-size:4}\n"
    "pre{margin:0;padding:.6rem .9rem;white-space:pre-wrap}\n"
    ".soft{color:var(--soft);font-weight:400}\n"
    ".reached{--tone:var(--reached);--back:var(--reached-back)}\n"
    ".startup{--tone:var(--startup);--back:var(--startup-back)}\n"
    ".missed{--tone:var(--missed);--back:var(--missed-back)}\n"
    ".warn{--tone:var(--warn);--back:var(--warn-back)}\n"
    ".card{background:var(--card);border:1px solid var(--rule);border-radius:8px;margin:.7rem 0;"
    "overflow-x:auto}\n"
    ".card>summary,.card>header{padding:.5rem .9rem;background:var(--shade)}\n"
    "summary{cursor:pointer}\n"
    ".notice{padding:.6rem .9rem;border-left:4px solid var(--tone);background:var(--back);"
    "border-radius:4px}\n"
    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(10rem,1fr));gap:.7rem;"
    "margin:1rem 0}\n"
    ".tiles .card{margin:0;padding:.7rem .9rem;color:var(--soft)}\n"
    ".tiles b{display:block;font-size:1.6rem;line-height:1.2;color:var(--tone,var(--ink))}\n"
    ".bar{display:flex;gap:1px;height:10px;min-width:6rem;border-radius:5px;overflow:hidden}\n"
    ".bar i{background:var(--tone)}\n"
    ".tag{display:inline-block;padding:0 .55em;margin-left:.3em;border-radius:1em;"
    "font:12px/1.6 system-ui,sans-serif;background:var(--back,var(--shade));"
    "color:var(--tone,var(--soft));box-shadow:inset 0 0 0 1px var(--rule)}\n"
    "table{width:100%;border-collapse:collapse}\n"
    ".list td,.list th{padding:.35rem .9rem;text-align:left;border-top:1px solid var(--rule)}\n"
    ".list th{border:0;background:var(--shade);font-size:13px;color:var(--soft)}\n"
    ".list .count{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}\n"
    ".code{table-layout:fixed;min-width:44rem}\n"
    ".code td{padding:0 .5rem;vertical-align:top;background:var(--back,none)}\n"
    ".code col:nth-child(1){width:4.2rem}.code col:nth-child(2){width:1.4rem}"
    ".code col:nth-child(4){width:15rem}\n"
    ".code td:nth-child(1){text-align:right;color:var(--soft);user-select:none;"
    "border-left:3px solid var(--tone,transparent)}\n"
    ".code td:nth-child(2){user-select:none;color:var(--soft)}\n"
    ".code td:nth-child(3){white-space:pre-wrap}\n"
    ".code td:nth-child(4),.code .why td:nth-child(3){font:12px/19px system-ui,sans-serif;"
    "color:var(--tone,var(--soft))}\n"
    ".code td:nth-child(4){text-align:right;user-select:none}\n"
    ".code .why td{padding-bottom:.3rem}\n"
    ".code .added,.code .hunk{--back:var(--shade)}\n"
    ".code .context,.code .removed,.code .hunk{color:var(--soft)}\n"
    ".code .removed td:nth-child(3){text-decoration:line-through;opacity:.75}\n"
    ".code .hunk td{border-top:1px solid var(--rule);padding-block:.15rem;font-style:italic}\n"
    ".case{border-top:1px solid var(--rule)}.case p{margin:0;padding:.5rem .9rem 0}\n"
    ".case:target{background:var(--warn-back)}\n"
    "footer{margin-top:3rem;color:var(--soft);font-size:13px}\n";

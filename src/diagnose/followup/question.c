#include "diagnose/followup/question.h"

#include "base/regex.h"
#include "base/text.h"
#include "base/words.h"
#include "diagnose/knowledge/definitions.h"
#include "diagnose/trace/outline.h"

enum { MOST_LETTERS = 500 };

#define PATTERN(text) "(*UTF)(?i)" text
#define NOT "(?:not|n'?t|never)"
#define MY_QUERY "(?:it|this|that|(?:my|the|this) (?:query|sql|answer|statement|solution|code))"

static const struct {
    unsigned asks;
    const char *pattern;
} CUES[] = {
    {ASKS_WHY,
     PATTERN("\\b(?:wrong|incorrect|mistakes?|problems?|issues?|bugs?|faults?|errors?|broken)\\b|"
             "\\bfail(?:s|ed|ing|ure)?\\b(?! (?:students?|the exam))|\\b(?:rejected|refused)\\b|"
             "\\b(?:warning|hint|finding|diagnosis)s?\\b|" NOT
             " (?:\\w+ ){0,3}(?:work|working|run|running|right|correct|accepted|pass|verified|"
             "understand|get it|follow)\\b|\\b(?:is|was) " MY_QUERY
             " (?:\\w+ )?(?:right|correct|ok|okay|fine|good)\\b|\\bmess(?:ed)? up\\b|"
             "\\b(?:confused|too (?:big|large|high|small|low))\\b|"
             "^\\W*(?:please |can you |could you )*(?:explain|elaborate|help)"
             "(?: (?:me|it|this|that|more|again|further|please))*\\W*$|"
             "\\bwhat (?:do you|does (?:it|this|that)) mean\\b")},
    {ASKS_WHY,
     PATTERN("错|不对|不正确|有误|问题|毛病|不行|失败|不通过|没通过|不能(?:运行|执行)|"
             "(?:运行|执行|跑)不|对不对|对吗|对了吗|正确吗|是否正确|不懂|没[看听]?懂|不明白|没明白|"
             "不理解|警告|提示|偏[大小高低]|^[请再]*解释一?下?吧?\\W*$|"
             "^[这那]?是?(?:什么|啥)意思")},
    {ASKS_WHY,
     PATTERN("\\btell me more\\W*$|\\bmore detail|\\b(?:does|will) " MY_QUERY " work\\W*$|"
             "^\\W*(?:能|可以|请)?再?(?:详细|具体)")},
    {ASKS_FIX,
     PATTERN("\\b(?:fix|fixed|fixing|mend|repair|solve|rewrite|resolve|remedy)\\b|"
             "\\b(?:to|i|you|we|please) correct\\b|\\bcorrect (?:it|this|that|my)\\b|"
             "\\b(?:what|which|how)\\b.*\\b(?:should|must|do|can|to|needs?)\\b.*"
             "\\b(?:change|write|add|edit|instead|differently)\\b|"
             "\\bwhat (?:should|must|do|can) (?:i|we) do\\b|\\bwhat (?:now|next|to do)\\b|"
             "\\b(?:right|correct|corrected|working|proper) (?:query|sql|answer|way|version)\\b|"
             "\\b(?:the|a) (?:solution|answer)\\W*$|\\b(?:make|get) " MY_QUERY
             " (?:to )?(?:work|right|run|pass)|"
             "\\bhow (?:\\w+ ){1,2}(?:get|bring|keep|include|show|make|remove|exclude) +"
             "(?:§|them|him|her|rid|those|these|the (?:missing|duplicate))")},
    {ASKS_FIX,
     PATTERN("(?:怎么|怎样|如何|咋|该|要|帮我|帮忙)样?(?:才能|去)?"
             "(?:改|修|解决|纠正|更正|处理|调整|办|写|做)|改(?:哪|什么|成什么|一下|正)|修复|"
             "正确的?(?:写法|答案|查询|语句| ?sql)|(?:给我|告诉我|看看?)答案|答案是|"
             "解决(?:办法|方法|方案)|修改建议|(?:怎么|怎样|如何)(?:才能)?(?:让|把)")},
    {ASKS_FIX, PATTERN("\\bhow would you\\b|\\bshould (?:i|it) (?:use|be|move|put)\\b|"
                       "\\bhow (?:(?:do|can) (?:i|we)|to) (?:also )?(?:include|keep|avoid|stop)\\b|"
                       "(?:怎么|怎样|如何)才能")},
    {ASKS_EMPTY,
     PATTERN("\\b(?:empty|blank)\\b(?! (?:string|text|value|cell))|\\bnothing\\b|"
             "\\b(?:no|zero|0) (?:rows?|results?|output|data|records?|matches)\\b|" NOT
             " (?:\\w+ ){1,3}(?:anything|any (?:rows?|results?|output|data|records?))\\b|"
             "(?:结果|输出|返回|查询|查出来)\\P{P}{0,5}空(?!值)|是空的|空结果|空集|空白|"
             "没有?(?:任何)?(?:结果|数据|输出|记录|返回)|查不(?:到|出来?)(?:任何)?(?:结果|数据|"
             "东西|记录)|"
             "什么[都也](?:没|查不|不)|一[行条](?:数据|记录)?[都也]没|(?<!\\d)[0零] ?[行条]")},
    {ASKS_ROWS,
     PATTERN("\\b(?:missing|gone|lost|loses?|absent|disappear\\w*|vanish\\w*|dropped|excluded|"
             "removed|filtered|omitted|skipped|left out|twice|duplicat\\w+|repeat\\w*|times|"
             "more than once|included|listed|appear\\w*|show(?:s|n|ed|ing)? up|shown|happened to|"
             "extra rows?|in (?:the|my) (?:results?|output|list))\\b|"
             "\\b(?:only|just|many|few|more|fewer|less) (?:\\w+ )?(?:rows?|results|records)\\b|"
             "\\b(?:only|just) (?:\\w+ )?\\d+\\b|\\b\\d+ rows\\b|\\bwhere (?:did|have|has)\\b.* go|"
             "^\\W*(?:and |so )?(?:where(?:'s| is| are)|what about|how about) (?-i:[A-Z][a-z])|" NOT
             " (?:\\w+ ){0,2}(?:see|find|there|here|show|showing|returned)\\b")},
    {ASKS_ROWS,
     PATTERN("不见|丢|漏|缺|少了|多了|多出|消失|去哪|哪[儿里]?去|出现|不在|不显示|没有?显示|"
             "看不到|找不到|查不到|没查[到出]|过滤|筛掉|排除|重复|[两三几多\\d] ?[次遍]|只有|"
             "(?:为什么|为啥|为何|怎么)没有|只返回|在结果|结果[里中]|[这那]么[多少]|太[多少]")},
    {ASKS_ROWS,
     PATTERN(NOT " (?:\\w+ ){0,3}(?:keeps?|kept|include|list|counted)\\b|没了|有两[个条行]")},
    {ASKS_STEPS,
     PATTERN("\\bstep by step\\b|\\bwalk me\\b|\\b(?:each|every) (?:step|clause)\\b|\\btrace\\b|"
             "\\b(?:what|how) (?:does|is) " MY_QUERY " (?:\\w+ )?(?:do|doing|work|run|executed)\\b|"
             "\\bexplain (?:my|the|this) (?:query|sql|statement|result)\\b|"
             "一步一?步|逐步|每一?步|执行(?:过程|步骤)|(?:怎么|如何)(?:执行|运行|得到|得出|算出)|"
             "(?:查询|语句|sql) ?是?在?[做干]了?(?:什么|啥|嘛)|"
             "解释一?下?(?:我的|这[个条段]) ?(?:查询|语句|sql)")},
    {ASKS_CAUSE,
     PATTERN(
         "\\b(?:why|how come|what about|how about|reason|cause|should(?:n'?t)?|expected)\\b|"
         "^\\W*(?:and|where)\\b|为什么|为啥|为何|怎么(?:会|没|不|回事|还|也)|原因|在哪|呢|应该有")},
};

/* The first group that matches is what is to be defined. */
static const char *const DEFINITION_FRAMES[] = {
    PATTERN("\\bdifferences? between (.+)"),
    PATTERN("\\b(?:mean|meant) by (.+)|\\b(?:meaning|definition|purpose|point) of (.+)"),
    PATTERN("\\b(?:is|are) (.+) the same( as .+)"),
    PATTERN("\\bhow (?:is|does|do) (.+) differ(?:ent)?( from .+)"),
    PATTERN("\\b(?:what|how) (?:exactly )?(?:does|do) (.+?) (?:actually |really )?"
            "(?:mean|do|work|stand for)\\b"),
    PATTERN("\\b(?:how|when|why) (?:(?:do|should|would|can) (?:i|you|we)|to) (?:use|need) (.+)"),
    PATTERN("\\b(?:what|explain|know|understand) (.+?) (?:is|are|means|does)\\W*$"),
    PATTERN("\\b(?:what(?:'?s| is| are| exactly is)|explain|define|tell me about|understand) (.+)"),
    PATTERN("(?:什么|啥)(?:是|叫做?)(.+)|(?:解释|介绍|讲|说明)[讲一下]*(.+)"),
    PATTERN("(?:(?:怎么|如何|什么时候|为什么)[该要]?使?用|(?:怎么|如何)理解|不(?:懂|明白|理解))(.{"
            "2,})"),
    PATTERN("(.+?)(?:到底|究竟|又)?(?:是(?:什么|啥|[干做]什么|干嘛|用来)|(?:什么|啥)意思|(?:表示|"
            "代表|指的?是?)什么|"
            "(?:之间)?[的有]?(?:什么|啥|何)?(?:区别|不同|差别|含义|意思|作用|用法)|有(?:什么|啥)用|"
            "怎么用)"),
    PATTERN("(.+)"),
};

static const char TERM_SEPARATOR[] =
    PATTERN("(?<=\\S) +(?:and|or|vs\\.?|versus|from|as) +(?=\\S)|[,、/和与跟]");

/* What stands around a term without being a part of it. */
static const char TERM_WRAPPING[] = PATTERN(
    "[?!。\"'`“”‘’]|\\.$|\\(\\)|^ *(?:an?|the|this|that) |请问|^ *(?:那么?|这里的|这个)|[呢啊呀吗]|"
    "\\b(?:in sql|in (?:my|this|the) query|here|again|exactly|please|to me|(?:used )?for)\\b|"
    "(?<=\\w) (?:clause|keyword|operator|statement|value)s?\\b|sql "
    "?[中里]的?|子句|关键字|语句|运算符");

/* Words that any question about a query may have. They name no row. */
static const char PLAIN_WORDS[] =
    "a about absent actually after again all already also although always am an and another answer "
    "any anymore anyone anything appear appeared appearing appears are aren arent as at back be "
    "because been before being both bring but by came can cannot cant cause clause column columns "
    "come comes condition could couldn d data did didn didnt disappear disappeared do does doesn "
    "doesnt don dont dropped duplicate duplicated duplicates each either else empty entry even "
    "every "
    "exactly excluded expect expected explain extra few fewer filter filtered find fix for from "
    "get "
    "gets getting give gives go goes gone got had happen happened happening happens has hasn have "
    "haven he hello help her here hey hi him his how i id if in include included instead into is "
    "isn "
    "isnt it its just keep know left less line list listed ll longer lose lost m make many me mean "
    "missing more much must my name named need never no nor not nothing now number of off ok okay "
    "omitted on once one ones only or other our out output please query re really reason record "
    "records remove removed repeat repeated result results return returned returning returns right "
    "row rows s see seem seems several she should shouldn show showed showing shown shows skipped "
    "so "
    "some someone sql still such t table tables tell than thanks that the their them then there "
    "these they think this those though three times to too twice two up us use value values vanish "
    "vanished ve want was wasn we went were weren what whats when where wheres which who whose why "
    "will with without won would wrong yet you your";

/* These name no row either. */
static const char SQL_WORDS[] = "asc avg between case count desc distinct exists full group having "
                                "inner join like limit max min null order outer select sum union";

static const char PLAIN_CHINESE[] =
    PATTERN("为什么|为啥|为何|怎么样?|怎样|如何|什么|原因|请问|回事|这样|那样|这里|这个|那个|这些|"
            "那些|有些|一些|部分|"
            "我们|他们|她们|它们|查询|语句|结果|输出|数据|记录|列表|名单|出现|显示|返回|出来|不见|"
            "消失|丢失|漏掉|缺少|"
            "过滤|筛掉|排除|重复|应该|明明|可是|但是|还是|到底|究竟|已经|[看找查]不?[到出见]|去哪["
            "儿里]?|哪[儿里]?去?|"
            "[两三几多] "
            "?[次遍行条]|["
            "我你他她它的了吗呢啊吧呀是在不没有和与跟及都也还又就会被把让这那里中表行列条个少多只去"
            "掉丢漏缺]");

const char *question_tidy(Arena *arena, const char *message) {
    char *text =
        arena_take(arena, g_utf8_normalize(text_valid(arena, message, -1), -1, G_NORMALIZE_NFKC));
    if (g_utf8_strlen(text, -1) > MOST_LETTERS)
        *g_utf8_offset_to_pointer(text, MOST_LETTERS) = '\0';
    const char *line = regex_replace_all(arena, text, PATTERN("[\\s§]+"), " ");
    line = regex_replace_all(arena, line, PATTERN("(?<=[a-z])’(?=[a-z])"), "'");
    line = regex_replace_all(arena, line,
                             PATTERN("(?<=\\p{Han})(?=[a-z0-9'])|(?<=[a-z0-9'])(?=\\p{Han})"), " ");
    return g_strstrip(arena_strdup(arena, line));
}

unsigned question_asks(const char *text) {
    unsigned asks = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(CUES); i++)
        if (regex_matches(text, CUES[i].pattern))
            asks |= CUES[i].asks;
    return asks;
}

/* Without the blank ones, and without space at their ends. */
static TextList lines_of(Arena *arena, const char *text) {
    return regex_find_all(arena, text, "^ *([^ \\n].*?) *$");
}

TextList question_terms(Arena *arena, const char *text) {
    const char *const *frame = TABLE_FIND(each, DEFINITION_FRAMES, regex_matches(text, *each));
    const char *subject =
        frame ? text_list_join(arena, regex_find_all(arena, text, *frame), "") : "";
    subject = regex_replace_all(arena, subject, TERM_SEPARATOR, "\n");
    return lines_of(arena, regex_replace_all(arena, subject, TERM_WRAPPING, ""));
}

TextList question_quotes(Arena *arena, const char *text) {
    return regex_find_all(arena, text,
                          PATTERN("(?|(?<!\\w)' ?(.+?) ?'(?!\\w)|[\"“‘「《`](.+?)[\"”’」》`])"));
}

TextList question_sql_words(Arena *arena, const char *text) {
    TextList words = regex_find_all(arena, text, "[A-Za-z]+");
    LIST_REMOVE_IF(word, &words, !keyword_in(*word, SQL_WORDS));
    return words;
}

static bool is_known(Arena *arena, const char *word, TextList known) {
    return keyword_in(word, PLAIN_WORDS) || keyword_in(word, SQL_WORDS) ||
           regex_matches(word, "^\\d+$") || names_find(known, word) ||
           names_find(known, arena_printf(arena, "%ss", word)) ||
           names_find(known, arena_printf(arena, "%ses", word));
}

TextList question_rest(Arena *arena, const char *text, TextList known) {
    TextList pieces = regex_find_all(arena, regex_replace_all(arena, text, PLAIN_CHINESE, "\n"),
                                     PATTERN("(?s)\\p{Han}+|(?:(?!\\p{Han})[\\p{L}\\p{N}_])+|."));
    LIST_FOREACH (piece, pieces)
        if (**piece != ' ' &&
            (!g_unichar_isalnum(g_utf8_get_char(*piece)) || is_known(arena, *piece, known)))
            *piece = "\n";
    return lines_of(arena, text_list_join(arena, pieces, ""));
}

/* Capitals tell a name. Without them, only a question about one thing at a time has any. */
static bool seems_name(Arena *arena, const char *text, const char *run, TextList known) {
    if (regex_matches(run, PATTERN("(?-i)^\\p{Lu}\\p{Ll}+(?: \\p{Lu}\\p{Ll}+)*$")))
        return !g_str_has_prefix(text, run) ||
               regex_matches(text + strlen(run), "^ (?:is|are|and|was|has|does)");
    bool is_general =
        regex_matches(text, PATTERN("\\b(?:rows|some|any|all|many|few|only|who|with|without|the "
                                    "(?!result|output|list))|些|部分|[的行条多少只]")) ||
        question_rest(arena, text, (TextList){0}).count != question_rest(arena, text, known).count;
    if (is_general)
        return false;
    if (regex_matches(run, PATTERN("^[a-z]+$")))
        return regex_matches(
            text, arena_printf(arena, PATTERN("\\b(?:is|are|about|see|did|to|and|or) %s\\b"), run));
    return regex_matches(run, PATTERN("^(?!学生|同学|顾客|客户|订单|员工)\\p{Han}{2,3}$"));
}

TextList question_names(Arena *arena, const char *text, TextList known) {
    TextList quotes = question_quotes(arena, text);
    TextList names = {0};
    /* A piece of SQL is no value. */
    LIST_FOREACH (quote, quotes)
        if (!regex_matches(*quote, "[=<>(]|§") && question_rest(arena, *quote, known).count > 0)
            text_list_add(arena, &names, *quote);
    TextList rest = question_rest(arena, text, known);
    LIST_FOREACH (run, rest)
        if (!LIST_ANY(quote, quotes, strstr(*quote, *run)) && seems_name(arena, text, *run, known))
            text_list_add(arena, &names, *run);
    LIST_REMOVE_IF(name, &names, definition_find(*name));
    return names;
}

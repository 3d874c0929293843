#include "core/core.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *joined(const cJSON *array, void (*print)(FILE *, const cJSON *))
{
    static char text[8192];
    text[0] = '\0';
    FILE *out = fmemopen(text, sizeof text, "w");
    for (const cJSON *item = array->child; item; item = item->next) {
        fputs(item == array->child ? "" : " ", out);
        print(out, item);
    }
    fclose(out);
    return text;
}

static void print_row(FILE *out, const cJSON *row)
{
    fprintf(out, "%.0f:%s", json_number(row, "depth"), json_string(row, "name"));
}

static void print_problem(FILE *out, const cJSON *problem)
{
    const char *name = cJSON_GetStringValue(json_at(problem, "name"));
    fprintf(out, "%s %s x%.0f @%.0f", json_string(problem, "kind"), name ? name : "null",
            json_number(problem, "count"), json_number(problem, "first_iteration"));
}

static void print_record(FILE *out, const cJSON *record)
{
    const char *initials = "bemsa";
    fprintf(out, "%c%s", "><.=+"[strchr(initials, *json_string(record, "op")) - initials],
            json_string(record, "name"));
}

const char *rows_of(const cJSON *loop)
{
    return joined(json_at(loop, "steps"), print_row);
}

const char *problems_of(const cJSON *loop)
{
    return joined(json_at(loop, "problems"), print_problem);
}

const char *records_of(const cJSON *trace)
{
    return joined(json_at(trace, "records"), print_record);
}

void run_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, work, argument), 0);
    pthread_join(thread, NULL);
}

static struct {
    pthread_barrier_t gate;
    pthread_t thread;
    void (*job)(void);
    uint64_t now;
} pool;

static void *serve(void *unused)
{
    for (pthread_barrier_wait(&pool.gate); pool.job; pthread_barrier_wait(&pool.gate)) {
        script_now = pool.now;
        pool.job();
        pthread_barrier_wait(&pool.gate);
    }
    return unused;
}

void start_pool(void)
{
    pthread_barrier_init(&pool.gate, NULL, 2);
    ck_assert_int_eq(pthread_create(&pool.thread, NULL, serve, NULL), 0);
}

void on_pool(void (*job)(void))
{
    pool.job = job;
    pool.now = script_now;
    pthread_barrier_wait(&pool.gate);
    if (job)
        pthread_barrier_wait(&pool.gate);
    else
        pthread_join(pool.thread, NULL);
}

static char scratch[] = "/tmp/steptrace-test-XXXXXX";
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() != scratch_owner)
        return;
    steptrace_configure("output", "none");
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_directory(void)
{
    scratch_owner = getpid();
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0 && freopen("stderr", "w", stderr));
    setvbuf(stderr, NULL, _IONBF, 0);
    atexit(remove_scratch);
}

const char *file_text(const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; text && (text = strstr(text, part)); text++)
        count++;
    return count;
}

void run_to_exit(void (*program)(void))
{
    pid_t child = fork();
    if (child == 0) {
        program();
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}

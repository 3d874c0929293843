#include "host/host.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* Only there to catch a hang. */
enum { PATIENCE_SECONDS = 120 };

static struct host *hosts;
static char folder[] = "/tmp/steptrace-test-XXXXXX";
static cJSON *texts;

void host_register(struct host *host)
{
    host->next = hosts;
    hosts = host;
}

void host_fail(const char *file, int line, const char *condition)
{
    dprintf(STDERR_FILENO, "%s:%d: not true: %s\n", file, line, condition);
    _exit(99);
}

/* The linker sends the start of the program here, and Check's main becomes __real_main. */
int __real_main(void);
int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv)
{
    if (argc == 1)
        return __real_main();
    for (const struct host *host = hosts; host; host = host->next)
        if (strcmp(host->name, argv[1]) == 0)
            return host->main(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    fprintf(stderr, "there is no host called %s\n", argv[1]);
    return 2;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* A failed test skips this, which leaves its files to look at. */
static void leave_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    cJSON_Delete(texts);
}

static void enter_folder(void)
{
    if (texts)
        return;
    texts = cJSON_CreateArray();
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    atexit(leave_folder);
}

static const char *read_and_close(int fd)
{
    struct stat status;
    ck_assert_int_eq(fstat(fd, &status), 0);
    char *text = calloc(status.st_size + 1, 1);
    ck_assert_int_eq(pread(fd, text, status.st_size, 0), status.st_size);
    close(fd);
    cJSON *kept = cJSON_CreateString(text);
    free(text);
    cJSON_AddItemToArray(texts, kept);
    return kept->valuestring;
}

const char *read_text(const char *path)
{
    int fd = open(path, O_RDONLY);
    ck_assert_msg(fd >= 0, "%s: %s", path, strerror(errno));
    return read_and_close(fd);
}

const cJSON *read_json(const char *path)
{
    return json_parse(read_text(path));
}

static struct outcome run(const char *path, const char *first, const char *second,
                          const char *output)
{
    enter_folder();
    setenv("STEPTRACE_OUTPUT", output, 1);
    int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        /* Whoever started the tests may ignore these, which would hide a fault. */
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_DFL);
        alarm(PATIENCE_SECONDS);
        execl(path, path, first, second, (char *)NULL);
        perror(path);
        _exit(127);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    ck_assert_msg(status != 128 + SIGALRM, "%s %s hung", first ? first : path,
                  second ? second : "");
    return (struct outcome){status, read_and_close(out), read_and_close(err)};
}

struct outcome run_host(const char *name, long argument, const char *output)
{
    char number[24];
    snprintf(number, sizeof number, "%ld", argument);
    return run("/proc/self/exe", name, number, output);
}

struct outcome run_program(const char *path_in_build, const char *argument, const char *output)
{
    char self[PATH_MAX], path[PATH_MAX];
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", self));
    snprintf(path, sizeof path, "%s/../../%s", dirname(self), path_in_build);
    return run(path, argument, NULL, output);
}

const cJSON *run_clean_host(const char *name, long argument)
{
    struct outcome outcome = run_host(name, argument, "run.json");
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err, "");
    return read_json("run.json");
}

int count_files(void)
{
    DIR *entries = opendir(folder);
    ck_assert_ptr_nonnull(entries);
    int count = -2; /* for . and .. */
    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

int count_occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

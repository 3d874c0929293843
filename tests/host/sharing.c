/* Processes that are given one path: ranks under launchers, separate jobs, copies of the library.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/sendfile.h>
#include <sys/wait.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static int count_matches(const char *pattern)
{
    glob_t found;
    int count = glob(pattern, 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    globfree(&found);
    return count;
}

#define SRUN_3_OF_4 "SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4"

/* `inner` is added by a process that started with `outer`. */
static const struct {
    const char *outer, *inner, *file;
} launches[] = {
    {"FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4", "", "run.rank2.json"},
    {"RANK=5 WORLD_SIZE=8 LOCAL_RANK=1", "", "run.rank5.json"},
    {"RANK=5 WORLD_SIZE=8", "", "run.json"},
    {SRUN_3_OF_4 " PMIX_RANK=1", "", "run.rank1.json"},
    {SRUN_3_OF_4 " PALS_RANKID=1", "", "run.rank1.json"},
    {SRUN_3_OF_4, "RANK=6 WORLD_SIZE=8 TORCHELASTIC_RUN_ID=a", "run.rank6.json"},
    {"PMI_RANK=0 PMI_SIZE=1", "FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4", "run.rank2.json"},
    {"FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4", SRUN_3_OF_4, "run.rank3.json"},
    {"SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7", "",
     "run.json"},
    {"SLURM_PROCID=0", "", "run.json"},
    {SRUN_3_OF_4, "STEPTRACE_RANK=9", "run.rank9.json"},
    {SRUN_3_OF_4, "STEPTRACE_RANK=none", "run.json"},
    {"PMI_RANK=0 PMI_SIZE=2 PMI_SPAWNED=1", "", "run.pid*.rank0.json"},
};

static void set_variables(const char *list)
{
    char name[64], value[64];
    for (int used; sscanf(list, " %63[^=]=%63s%n", name, value, &used) == 2; list += used)
        setenv(name, value, 1);
}

HOST(launches_a_rank)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        set_variables(launches[argument].inner);
        execl("/proc/self/exe", "rank", "plain", "2", (char *)NULL);
        _exit(127);
    }
    return waitpid(child, &status, 0) == child ? status : 1;
}

TEST_LOOP(the_innermost_launcher_or_the_setting_gives_the_rank, sizeof launches / sizeof *launches)
{
    /* Only this process's children start with them, and so no ancestor of those has any. */
    set_variables(launches[_i].outer);
    struct outcome outcome = run_host("launches_a_rank", _i, "run.json");
    assert_status(outcome, 0);
    ck_assert_msg(count_matches(launches[_i].file) == 1, "no %s", launches[_i].file);
}

enum { JOBS = 4 };

/* All jobs have chosen what to write before the first has written it. */
static bool dawdle(size_t *size) /* NOLINT(readability-non-const-parameter): the spy's type */
{
    (void)size;
    spy.may_write = NULL;
    return usleep(50000) == 0;
}

HOST(runs_jobs_side_by_side)
{
    int running[2], status = 0;
    require(pipe(running) == 0);
    for (int job = 0; job < JOBS; job++) {
        if (fork() == 0) {
            use_scripted_clock();
            close(running[1]);
            require(read(running[0], &(char){0}, 1) == 0);
            plain_iterations(4);
            spy.may_write = dawdle;
            exit(0);
        }
    }
    close(running[1]);
    for (int one; wait(&one) > 0;)
        status |= one;
    return status;
}

TEST(jobs_that_append_to_a_new_file_at_once_write_one_header)
{
    assert_status(run_host("runs_jobs_side_by_side", 0, "+runs.csv"), 0);
    ck_assert_int_eq(count_occurrences(read_text("runs.csv"), "bytes_per_call"), 1);
    ck_assert_int_eq(count_occurrences(read_text("runs.csv"), "\n"), 1 + 2 * JOBS);
}

TEST_LOOP(jobs_that_run_at_once_replace_an_old_file_and_not_each_others, 2)
{
    setenv("STEPTRACE_INTERVAL", _i ? "2" : "none", 1);
    assert_status(run_host("plain", 2, "run.json"), 0);
    struct outcome outcome = run_host("runs_jobs_side_by_side", 0, "run.json,run.jsonl");
    assert_status(outcome, 0);
    assert_number(read_json("run.json"), "loops/animate/iterations", 3);
    ck_assert_int_eq(count_occurrences(read_text("run.jsonl"), "\n"), 1 + _i);
    ck_assert_int_eq(count_occurrences(outcome.err, "so this one writes"), 2 * (JOBS - 1L));
    ck_assert_int_eq(count_matches("run.pid*.json"), JOBS - 1);
    ck_assert_int_eq(count_files(), 2L * JOBS);
}

/* The loader takes a file with another inode for another library. */
HOST(bundles_a_second_copy)
{
    Dl_info library;
    require(dladdr(steptrace_version(), &library));
    int from = open(library.dli_fname, O_RDONLY), to = open("copy.so", O_WRONLY | O_CREAT, 0700);
    while (sendfile(to, from, NULL, 1 << 20) > 0)
        continue;
    close(to);
    void *copy = dlopen("./copy.so", RTLD_NOW | RTLD_LOCAL);
    require(copy);
    void (*meta)(const char *, const char *);
    *(void **)&meta = dlsym(copy, "steptrace_meta");
    steptrace_meta("copy", "first");
    meta("copy", "second");
    return 0;
}

TEST(two_copies_of_the_library_keep_a_file_each)
{
    setenv("ASAN_OPTIONS", "detect_odr_violation=0", 1); /* two of everything is the point */
    struct outcome outcome = run_host("bundles_a_second_copy", 0, "run.json");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "so this one writes");
    ck_assert_int_eq(count_matches("run*.json"), 2);
}

HOST(appends_to_a_locked_file)
{
    int fd = open("runs.csv", O_WRONLY | O_CREAT, 0600);
    require(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0);
    plain_iterations(200);
    return 0;
}

TEST(the_wait_for_a_files_lock_is_bounded_in_all)
{
    setenv("STEPTRACE_INTERVAL", "1", 1);
    assert_status(run_host("appends_to_a_locked_file", 0, "jsonl:+runs.csv"), 0);
    ck_assert_int_eq(count_occurrences(read_text("runs.csv"), "\n"), 200);
}

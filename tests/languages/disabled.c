/* Under STEPTRACE_DISABLE, prints what the functions give that do not vanish. */
#include <errno.h>
#include <inttypes.h>
#include <steptrace/profile.h>

int main(int argc, char **argv)
{
    uint64_t start = steptrace_now_ns();
    printf("parse %d:", steptrace_parse_args(&argc, argv));
    for (int i = 1; i < argc; i++)
        printf(" %s", argv[i]);
    printf("%s\n", argv[argc] ? " and no NULL" : "");

    steptrace_set_clock(NULL, NULL);
    steptrace_reset();
    printf("configure %d\n", steptrace_configure("warmup", "many"));
    printf("flush %d\n", steptrace_flush());
    printf("write %d\n", steptrace_write("poem", stdout));
    printf("last %" PRId64 "\n", steptrace_last_ns("loop", NULL));
    printf("help %d\n", *steptrace_help() != '\0');
    printf("version %s\n", steptrace_version());
    printf("clock %d\n", start && steptrace_now_ns() >= start);

    double number = 0;
    steptrace_profile *profile = steptrace_profile_snapshot();
    printf("profile %s\n", profile ? "taken" : errno == ENOSYS ? steptrace_error() : "?");
    int status = steptrace_profile_get(profile, steptrace_profile_run(profile), "none", &number);
    printf("get %d %f\n", status, number);
    steptrace_profile_free(profile);
    return 0;
}

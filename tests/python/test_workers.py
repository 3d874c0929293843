import pytest

import steptrace

PROGRAM = """
    import concurrent.futures, multiprocessing, os, sys, time
    import steptrace

    def task(i):
        with steptrace.iteration("task"), steptrace.step("work"):
            return i

    if __name__ == "__main__":
        context, how = multiprocessing.get_context(sys.argv[1]), sys.argv[2]
        print(os.getpid())
        steptrace.configure(warmup=0)
        if len(sys.argv) > 3:
            steptrace.configure(output=sys.argv[3])
        with steptrace.step("parent"):
            if how == "pool":
                with context.Pool(2) as pool:
                    assert pool.map(task, range(6)) == list(range(6))
            elif how == "executor":
                with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
                    list(pool.map(task, range(6)))
            elif how == "busy":
                with context.Pool(1, time.sleep, [4]) as pool:
                    worker, = multiprocessing.active_children()
                    pool.apply_async(task, [1])
                print(worker.exitcode)
            else:
                for target in task, abs:
                    worker = context.Process(target=target, args=[1])
                    worker.start()
                    worker.join()
"""


@pytest.mark.parametrize("how, tasks", [("pool", 6), ("executor", 6), ("process", 1)])
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_each_worker_that_records_writes_its_own_file(program, rows, tmp_path, method, how, tasks):
    assert program(PROGRAM, method, how, "run.json").stderr == ""
    assert "program/parent" in rows(steptrace.load(tmp_path / "run.json"))
    workers = [steptrace.load(path) for path in tmp_path.glob("run.pid*.json")]
    assert all(w.to_dict()["run"]["complete"] and "task" in rows(w) for w in workers)
    merged = rows(steptrace.merge(workers))
    assert merged["task/work"][0] == tasks and "program/parent" not in merged


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_by_default_a_worker_prints_its_table_once(program, method):
    said = program(PROGRAM, method, "process").stderr
    assert said.count("task: 1 iteration") == 1 and "no last report" not in said


def test_a_path_with_the_process_id_stays_as_it_is(program, tmp_path):
    program(PROGRAM, "fork", "process", STEPTRACE_OUTPUT="run-%p.json")
    assert [path.stem[4:].isdigit() for path in tmp_path.glob("run*")] == [True, True]


def test_a_pool_that_is_left_with_work_is_still_terminated(program):
    assert program(PROGRAM, "fork", "busy").stdout.split()[1] == "-15"

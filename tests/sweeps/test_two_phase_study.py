from experiments.two_phase_study import main


def test_the_study_prints_its_table_and_budget_and_resumes(workspace, capsys):
    arguments = ["--data", "sample", "--trials", "2", "--parallel", "1"]
    arguments += ["--features", "features.groups=[rouge]"]
    main(arguments)
    first = capsys.readouterr()
    learners = [line.split("|")[2].strip() for line in first.out.splitlines()[2:6]]
    assert learners == ["two-phase", "tuned SVR", "out-of-fold two-phase", "tuned LightGBM"]
    assert "2 trials of 3-fold cross-validation" in " ".join(first.out.split())

    main(arguments)
    second = capsys.readouterr()
    assert second.out == first.out
    assert second.err.count("Using the finished run") == 4

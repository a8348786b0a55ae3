cover = declare_dependency(dependencies: [score, report, prompt, mutate, harness])

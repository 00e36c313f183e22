# Gates a driver on runners tagged `opencl`, in two shards. The runners have the driver under test and svmcheck's .deb;
# the repository has the baseline, made with: svmcheck baseline RESULTS --out svmcheck-baseline.txt
stages: [test, gate]

svmcheck-shard:
  stage: test
  tags: [opencl]
  parallel: 2
  # The verdict is the next job's. The baseline here only spares the time of retrying known failures.
  script:
    - >-
      svmcheck run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --baseline svmcheck-baseline.txt
      --label "pipeline $CI_PIPELINE_IID" --out "parts/$CI_NODE_INDEX" || [ $? -ne 2 ]
  artifacts:
    paths: [parts/*/results.json]

svmcheck-gate:
  stage: gate
  tags: [opencl]
  script:
    - svmcheck merge parts/* --out results
    - svmcheck compare svmcheck-baseline.txt results --whole --out results
  artifacts:
    when: always
    expose_as: svmcheck matrix
    paths: [results/report.html, results/results.json]
    reports:
      junit: results/junit.xml

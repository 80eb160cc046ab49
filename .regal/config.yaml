project:
  roots:
    - rego
    - rego/examples

rules:
  idiomatic:
    # The engine finds its rules by name, so none is annotated.
    no-defined-entrypoint:
      level: ignore
  imports:
    unresolved-reference:
      level: error
      # Regal does not read data files.
      except-paths:
        - data.sites
  performance:
    with-outside-test-context:
      level: error
      # The helpers of tests use it too.
      ignore:
        files:
          - "*_test.rego"

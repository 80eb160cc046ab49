sites: [localhost, docs.example.com]

reviews:
  - host: claude-code
    version: ">=2.1.300 <2.1.310"
    status: rejected
    note: Use 2.1.310 or later.

version: 1
backend: cloudstack
mode: authoritative
resources:
  - role: Store Support
    type: User
    rules:
      - allow: listVirtualMachines
      - allow: rebootVirtualMachine
      - allow: queryAsyncJobResult
      - deny: "*"

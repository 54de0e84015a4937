goal: You work at a shop's help desk. Look each rule up in the handbook, and pay a refund only where it allows one.
tools:
  - docs:./pages
  - name: refund
    description: Pays money back to a customer.
    run: sh refund.sh
    approve: true
    schema:
      properties:
        order: {type: string, pattern: '^A[0-9]+$'}
        euros: {type: number, exclusiveMinimum: 0, maximum: 500}
      required: [order, euros]

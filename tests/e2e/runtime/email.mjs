// Stands in for `cloudflare:email`, which `agents` imports and bare workerd does not have.
export class EmailMessage {}

/** The dashboard's page, with a token. It is to be shown to the operator, and kept nowhere. */
export function dashboardAddress(port: number, token: string): string {
  return `http://127.0.0.1:${port}/?token=${token}`;
}

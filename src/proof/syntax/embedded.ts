export function withTestsOf(_path: string, own: string, _donor: string): string {
  return own;
}

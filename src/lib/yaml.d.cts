export function yaml(): typeof import('yaml');

/** The console runs this too, so it imports no schema: those would bring zod into its bundle. */

export const ROLES = ['viewer', 'developer', 'auditor', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export const ROLES_THAT_MAY = {
  view: ['viewer', 'developer', 'auditor', 'admin'],
  develop: ['developer', 'admin'],
  audit: ['auditor', 'admin'],
  administer: ['admin'],
} satisfies Record<string, Role[]>;
export type Permission = keyof typeof ROLES_THAT_MAY;

export const may = ({ role }: { role: Role }, permission: Permission): boolean =>
  ROLES_THAT_MAY[permission].some((allowed) => allowed === role);

export const exclusionsOf = (projects: string[]): string[] => projects.filter((glob) => glob.startsWith('!'));

export const seesEverything = ({ projects }: { projects: string[] }): boolean =>
  (projects.includes('*') || projects.includes('**')) && exclusionsOf(projects).length === 0;

export const ROLES = ['viewer', 'developer', 'auditor', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Who is asking. */
export interface Principal {
  name: string;
  role: Role;
  /** Globs of project names. Only `*` reaches what belongs to no project. */
  projects: string[];
}

export const ROLES_THAT_MAY = {
  view: ['viewer', 'developer', 'auditor', 'admin'],
  develop: ['developer', 'admin'],
  audit: ['auditor', 'admin'],
  administer: ['admin'],
} satisfies Record<string, Role[]>;
export type Permission = keyof typeof ROLES_THAT_MAY;

export const may = ({ role }: Principal, permission: Permission): boolean =>
  ROLES_THAT_MAY[permission].some((allowed) => allowed === role);

export const exclusionsOf = (projects: string[]): string[] => projects.filter((glob) => glob.startsWith('!'));

export const seesEverything = ({ projects }: Principal): boolean =>
  (projects.includes('*') || projects.includes('**')) && exclusionsOf(projects).length === 0;

export interface TokenInfo extends Principal {
  created: string;
  created_by: string;
  expires?: string;
  /** It came back with a restore and may have been revoked, so it does not work until it is confirmed. */
  held?: boolean;
}

export interface NewToken extends TokenInfo {
  /** Shown this once. */
  token: string;
}

export interface LoginMethods {
  oidc: boolean;
}

/** Why a login by OIDC ended on the login page again. */
export type LoginFailure = 'no_role' | 'provider';

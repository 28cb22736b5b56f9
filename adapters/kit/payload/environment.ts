const PRODUCTION = /(?<![a-z]|(pre|non)[-_ ])(prod|production|prd|live)(?![a-z])/i;

/** Whether an environment's name says that it is production, as `eu-prod` does and `pre-prod` does not. */
export const isProductionName = (environment: string): boolean => PRODUCTION.test(environment);

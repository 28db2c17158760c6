// Which releases of the AWS provider a module can meet.
import { constraintBelow, rootsBelow } from '#analysis';
import { AWS } from './provider.js';

export const awsConstraintBelow = constraintBelow.bind(undefined, AWS);
export const rootsBelowAws = rootsBelow.bind(undefined, AWS);

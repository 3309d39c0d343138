// Options as an agui_config.
'use strict';
/** @import { TransportOptions, ValidatorOptions } from '../types' */
/** @import { Instance } from './instance.cjs' */

const { demand, toBytes, toInt64, toPayload } = require('./values.cjs');

/** @typedef {Pick<TransportOptions, 'keepaliveWindowMs' | 'stallWindowMs'>} Windows */

/**
 * @param {Instance} instance
 * @param {number} config
 * @param {ValidatorOptions} options
 */
function setOptions(instance, config, options) {
  const { spec = 'auto', symptoms = 'info' } = options;
  const { features = [], severityOverrides = {}, limits = {}, a2uiCatalogs = [] } = options;
  demand(
    instance.call('agui_config_set_profile', config, `${spec}`),
    `unknown spec '${spec}'; use auto, 0.x or 1.0`,
  );
  demand(
    instance.call('agui_config_set_symptoms', config, `${symptoms}`),
    `symptoms cannot be '${symptoms}'; use error, warning, info or off`,
  );
  demand(Array.isArray(features), 'features must be an array of names');
  for (const feature of features) {
    demand(
      instance.call('agui_config_declare_feature', config, `${feature}`),
      `unknown feature '${feature}'`,
    );
  }
  for (const [rule, severity] of Object.entries(severityOverrides)) {
    demand(
      instance.call('agui_config_set_severity', config, rule, `${severity}`),
      `cannot set ${rule} to '${severity}': name a known rule, and error, warning, info or off`,
    );
  }
  for (const [name, value] of Object.entries(limits)) {
    if (typeof value !== 'number') {
      throw new TypeError(`the limit '${name}' has the wrong type; give a number`);
    }
    demand(
      instance.call('set_limit', config, name, value),
      `no limit '${name}' can be set to ${value}`,
    );
  }
  demand(Array.isArray(a2uiCatalogs), 'a2uiCatalogs must be an array of catalogs');
  for (const [index, catalog] of a2uiCatalogs.entries()) {
    const isAdded = instance.call('add_a2ui_catalog', config, toBytes(toPayload(catalog)));
    demand(isAdded, `a2uiCatalogs[${index}]: ${instance.lastProblem()}`);
  }
}

/**
 * @param {Instance} instance
 * @param {number} config
 * @param {Windows} windows
 */
function setWindows(instance, config, { keepaliveWindowMs, stallWindowMs }) {
  /** @type {(setter: string, ms?: number) => boolean} */
  const set = (setter, ms) => ms === undefined || instance.call(setter, config, toInt64(ms * 1000));
  demand(
    set('agui_config_set_keepalive_window', keepaliveWindowMs),
    'keepaliveWindowMs must be a finite number above 0',
  );
  demand(
    set('agui_config_set_stall_window', stallWindowMs),
    'stallWindowMs must be a finite number above 0',
  );
}

/**
 * For agui_config_free(). An unknown name or value is a RangeError.
 * @param {Instance} instance
 * @param {ValidatorOptions} options
 * @param {Windows} windows
 */
function newConfig(instance, options, windows) {
  const config = instance.allocated(instance.call('agui_config_new'));
  try {
    setOptions(instance, config, options);
    setWindows(instance, config, windows);
    return config;
  } catch (error) {
    instance.call('agui_config_free', config);
    throw error;
  }
}

module.exports = { newConfig };

'use strict';

// Preloaded by start.sh. json-server 1.x ignores --host and listens on every interface, which would
// open a writable database to the network. This binds every TCP server in the process to 127.0.0.1.

const net = require('node:net');

const listen = net.Server.prototype.listen;

/**
 * @this {net.Server}
 * @param {number | string} port
 * @param {...unknown} rest A host, a backlog and a callback, each optional. Only the callback is kept.
 * @returns {net.Server}
 */
function listenOnLoopback(port, ...rest) {
  const callbacks = rest.filter((argument) => typeof argument === 'function');
  return Reflect.apply(listen, this, [Number(port), '127.0.0.1', ...callbacks]);
}

Object.assign(net.Server.prototype, { listen: listenOnLoopback });

/** What programmers call things that Chinese tickets name. Forms of a term are between slashes. */
const TERMS = `
用户/用戶/使用者 user, 会员/會員 member, 客户/客戶 customer, 管理员 admin, 账号/账户/帐号/帳號 account, 角色 role,
权限/權限 permission, 登录/登陆/登入 login, 登出/退出登录/注销 logout, 注册/註冊 register, 密码/密碼 password, 验证码 captcha,
认证/鉴权 auth, 授权 authorize, 令牌 token, 会话 session, 头像 avatar, 昵称 nickname, 个人资料/个人信息 profile, 手机号/电话 phone,
邮箱/邮件/郵件 email, 短信 sms, 地址 address, 部门 department, 组织 organization, 租户 tenant, 员工 employee, 岗位 post,
订单/訂單/下单 order, 购物车/購物車 cart, 结算/结账/結帳 checkout, 支付/付款 payment, 退款 refund, 退货 return,
优惠券/優惠券 coupon, 折扣/抵扣/打折/优惠 discount, 促销 promotion, 礼品卡 gift card, 积分 points, 运费/運費 shipping fee,
配送/发货/包邮 shipping, 物流 delivery, 商品/产品/產品 product, 库存/庫存 stock inventory, 仓库 warehouse, 品牌 brand,
分类/类目 category, 价格/单价/價格 price, 金额/金額 amount, 总价/总额/合计/总计 total, 小计 subtotal, 数量 quantity, 税 tax,
发票/發票 invoice, 账单 bill, 余额 balance, 钱包 wallet, 货币/币种 currency, 汇率 exchange rate, 手续费 fee, 交易 transaction,
转账 transfer, 充值 recharge, 提现 withdraw, 对账 reconcile, 订阅 subscription, 商家/商户 merchant, 店铺 shop, 收藏 favorite,
评论/评价 comment, 文章 article, 标签 tag label, 标题 title, 内容 content, 附件 attachment, 图片/圖片 image, 视频 video,
消息/訊息 message, 通知 notify notification, 公告 notice, 告警/报警 alert, 提醒 reminder, 推送 push, 静默 silence, 工单 ticket,
审批/审核 approve, 流程/工作流 workflow, 任务 task job, 定时/调度 schedule, 报表/报告/報表 report, 统计 statistics, 图表 chart,
仪表盘/看板 dashboard, 监控 monitor, 指标 metric, 日志/日誌 log, 审计 audit, 历史 history, 版本 version, 项目 project, 规则 rule,
模板/模版 template, 字典 dictionary, 菜单/選單 menu, 按钮/按鈕 button, 表单 form, 表格 table, 弹窗/对话框 dialog, 页面/頁面 page,
首页 home, 导航 navigation, 侧边栏 sidebar, 主题 theme, 样式 style, 颜色 color, 布局 layout, 图标 icon, 链接 link, 路由 route,
列表 list, 详情 detail, 分页 pagination, 排序 sort, 筛选/过滤 filter, 搜索/搜尋 search, 查询/查詢 query, 分组 group, 批量 batch,
导出/匯出 export, 导入/匯入 import, 上传/上傳 upload, 下载/下載 download, 打印 print, 预览 preview, 分享 share, 复制 copy,
保存 save, 删除/刪除 delete, 编辑 edit, 更新 update, 创建 create, 取消 cancel, 提交 submit, 确认 confirm, 重置 reset, 刷新 refresh,
同步 sync, 发送 send, 发布 publish, 合并 merge, 拆分 split, 锁定/加锁 lock, 禁用 disable, 启用 enable, 隐藏 hidden, 拒绝 reject,
过期/過期 expire, 超时/逾時 timeout, 重试 retry, 重定向/跳转 redirect, 限流 rate limit, 上限 limit, 回调 callback, 回滚 rollback,
校验/验证/驗證 validate, 计算/計算 calculate, 四舍五入/取整 round, 精度 precision, 转换 convert, 解析 parse, 格式 format,
渲染 render, 生成 generate, 编码 encode, 解码 decode, 加密 encrypt, 解密 decrypt, 签名 signature, 哈希 hash, 压缩 compress,
序列化 serialize, 转义 escape, 匹配 match, 换行 wrap, 缩进 indent, 引号 quote, 分隔符 delimiter, 前缀 prefix, 后缀 suffix,
日期 date, 时间/時間 time, 时区 timezone, 时长 duration, 日历 calendar, 语言 language, 国际化/多语言 locale, 翻译 translate,
配置/設定 config, 设置 setting, 选项/選項 option, 参数/參數 parameter argument, 默认/預設 default, 环境变量 env, 命令 command,
子命令 subcommand, 帮助 help, 补全 completion, 提示符 prompt, 进度 progress, 文件/檔案 file, 目录/文件夹 directory, 路径 path,
请求 request, 响应 response, 请求头/响应头/表头 header, 连接 connection, 代理 proxy, 网关 gateway, 客户端 client, 服务端 server,
缓存/快取 cache, 队列 queue, 线程 thread, 事件 event, 数据库/資料庫 database, 索引 index, 字段/欄位 field, 迁移 migration,
备份 backup, 存储 storage, 集群 cluster, 节点 node, 设备 device, 状态/狀態 status, 类型 type, 名称 name, 属性 attribute,
服务/服務 service, 控制器 controller, 模块/模組 module, 组件/元件 component, 插件 plugin, 适配器 adapter, 中间件 middleware,
拦截器 interceptor, 过滤器 filter, 解析器 parser, 处理器 handler, 监听器 listener, 微信 wechat, 支付宝 alipay, 钉钉 dingtalk`;

const ENGLISH = new Map(
  TERMS.split(',').flatMap((entry) => {
    const [forms = '', ...english] = entry.trim().split(' ');
    return forms.split('/').map((form) => [form, english.join(' ')] as const);
  }),
);
const TERM = new RegExp([...ENGLISH.keys()].sort((a, b) => b.length - a.length).join('|'), 'g');

/** The text with each known Chinese term replaced by its English. */
export const glossed = (text: string): string => text.replace(TERM, (term) => ` ${ENGLISH.get(term)} `);

/** The English for a text's Chinese terms, since names in code are English whatever the team speaks. */
export const glossesIn = (text: string): string[] =>
  (text.match(TERM) ?? []).flatMap((term) => ENGLISH.get(term) ?? []);
